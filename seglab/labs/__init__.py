"""The lessons' live labs. Each takes your own table too, and hands back `lab.model`.

engine/lab.py explains how to write one.
"""

from seglab.labs.color_map import ColorMapLab
from seglab.labs.dendrogram import DendrogramLab
from seglab.labs.engine.lab import Lab
from seglab.labs.kmeans import KMeansLab
from seglab.labs.latent_class import LatentClassLab
from seglab.labs.segment import SegmentLab
from seglab.labs.unusual import UnusualLab
from seglab.labs.verdict import VerdictLab

__all__ = [
    "ColorMapLab",
    "DendrogramLab",
    "KMeansLab",
    "Lab",
    "LatentClassLab",
    "SegmentLab",
    "UnusualLab",
    "VerdictLab",
]
