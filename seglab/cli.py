"""The `seglab` command."""

import argparse
from pathlib import Path

from seglab.course.refresh import refresh


def main(argv: list[str] | None = None) -> None:
    """Run the command given by `argv`, or on the command line."""
    parser = argparse.ArgumentParser(prog="seglab")
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("refresh", help="run notebooks again and store their outputs")
    command.add_argument("notebooks", nargs="*", type=Path, metavar="NOTEBOOK")
    try:
        for path in parser.parse_args(argv).notebooks or sorted(Path("notebooks").glob("*.ipynb")):
            refresh(path)
            print(f"Refreshed {path}")
    except (ValueError, OSError) as error:
        parser.exit(1, f"seglab: {error}\n")
