"""The course as a whole: showing source in a lesson, and the work behind the `seglab` command."""

from seglab.course.source import show_source

__all__ = ["show_source"]
