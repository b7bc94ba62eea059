"""Customer segmentation methods written from scratch, and the labs that teach them.

Each name loads on first use, so `import seglab` itself costs next to nothing.
"""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

_MODULES = {
    "datasets": "tables.datasets",
    "exercises": "exercises",
    "labs": "labs",
    "plots": "plots",
}
_HOMES = {
    "Agglomerative": "methods.agglomerative",
    "Divisive": "methods.divisive",
    "KMeans": "methods.kmeans",
    "LatentClass": "methods.latent_class",
    "SOM": "methods.som",
    "Segmentation": "segmentation",
    "elbow": "analysis.elbow",
    "gower": "methods.gower",
    "load": "segmentation",
    "rank_unusual": "analysis.unusual",
    "read_table": "tables.reading",
    "ReadingNote": "tables.recipe",
    "ReadingQuestion": "tables.recipe",
    "rfm": "tables.rfm",
    "segment": "segmentation",
}
__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"seglab.{_MODULES[name]}")
    if name in _HOMES:
        return getattr(import_module(f"seglab.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'seglab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
