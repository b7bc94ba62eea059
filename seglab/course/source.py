"""Show the code that really runs."""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, repr=False)
class Source:
    """Python code. As Markdown, each viewer highlights it in its own theme."""

    code: str

    def __repr__(self) -> str:
        return self.code

    def _repr_markdown_(self) -> str:
        # Small enough for 100 columns to fit a 1280-pixel window.
        return f'<div style="font-size: 12px">\n\n```python\n{self.code}\n```\n\n</div>'


def show_source(*functions: Callable[..., Any]) -> Source:
    """The source of functions, methods or compiled kernels. End a notebook cell with it.

    >>> show_source(Source.__repr__)
    def __repr__(self) -> str:
        return self.code
    """
    sources = [textwrap.dedent(inspect.getsource(function)).strip() for function in functions]
    return Source("\n\n\n".join(sources))
