"""The `seglab` command. Each subcommand imports what it needs, so that none waits for the rest."""

import argparse
from collections.abc import Callable
from pathlib import Path

from seglab.course.folders import hand_out, lay_out, lessons_in, old_lessons, own_course

DEFAULT_FOLDER = Path("seglab-course")


def main(argv: list[str] | None = None) -> None:
    """Run the command in `argv`, or on the command line. `seglab --help` lists the commands."""
    parser = _parser()
    arguments = parser.parse_args(argv)
    try:
        arguments.run(arguments)
    except (ValueError, OSError) as error:
        parser.exit(1, f"seglab: {error}\n")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="seglab", description="A course in segmentation.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add_command(run: Callable[[argparse.Namespace], None]) -> argparse.ArgumentParser:
        name = run.__name__.removeprefix("_")
        command = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
        command.set_defaults(run=run)
        return command

    lab = add_command(_lab)
    where = f"where your copy lives (default: the checkout, or else {DEFAULT_FOLDER})"
    lab.add_argument("folder", nargs="?", type=Path, metavar="FOLDER", help=where)
    lab.add_argument("--port", type=int, help="the port to try first")
    lab.add_argument("--no-browser", action="store_true", help="only print the address")

    for command in (add_command(_handout), add_command(_export)):
        command.add_argument("folder", type=Path, metavar="FOLDER", help="where to write")
        what = "a folder with your own notebooks/ and data/ (default: seglab's)"
        command.add_argument("--from", dest="course", type=Path, default=own_course(), help=what)

    which = "default: all in notebooks/"
    refresh = add_command(_refresh)
    refresh.add_argument("notebooks", nargs="*", type=Path, metavar="NOTEBOOK", help=which)
    return parser


def _lab(arguments: argparse.Namespace) -> None:
    """Open the lessons in JupyterLab. Your edits are never overwritten."""
    from seglab.course.server import serve

    is_checkout = (own_course() / "pyproject.toml").exists()
    folder = arguments.folder or (own_course() if is_checkout else DEFAULT_FOLDER)
    lay_out(folder)
    print(f"The lessons are in {folder.resolve() / 'notebooks'}", flush=True)
    if old := old_lessons(folder):
        print(
            "These lessons are from an older seglab, and may not run: "
            f"{', '.join(lesson.name for lesson in old)}.\n"
            "For new ones, run `seglab lab` with the name of a new folder, or ask your instructor "
            "for a new handout. Your copies are left as they are.",
            flush=True,
        )
    serve(folder, port=arguments.port, browser=not arguments.no_browser)


def _handout(arguments: argparse.Namespace) -> None:
    """Copy the lessons and data, without the worked solutions."""
    hand_out(arguments.course, arguments.folder)
    print(f"Wrote the handout to {arguments.folder}")


def _export(arguments: argparse.Namespace) -> None:
    """Write the course as static web pages."""
    from seglab.course.export import export

    export(arguments.course, arguments.folder)
    print(f"Open {arguments.folder / 'index.html'}")


def _refresh(arguments: argparse.Namespace) -> None:
    """Run notebooks again and store their cleaned outputs."""
    from seglab.course.refresh import refresh

    for path in arguments.notebooks or lessons_in(Path()):
        refresh(path)
        print(f"Refreshed {path}")
