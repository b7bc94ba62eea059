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
        return f"```python\n{self.code}\n```"


def show_source(*functions: Callable[..., Any]) -> Source:
    """The source of functions, methods or compiled kernels. End a notebook cell with it.

    >>> show_source(Source.__repr__)
    def __repr__(self) -> str:
        return self.code
    """
    sources = [textwrap.dedent(inspect.getsource(function)).strip() for function in functions]
    return Source("\n\n\n".join(sources))
