"""From a table of customers to segments that can be judged, handed over and used again."""

from seglab.segmentation.fitting import segment
from seglab.segmentation.result import Segmentation, load

__all__ = ["Segmentation", "load", "segment"]
