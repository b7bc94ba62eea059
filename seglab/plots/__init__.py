"""Pictures of results. Each function draws on the given axes, returns them and fits nothing."""

from seglab.plots.cells import grid_map, outline_cells
from seglab.plots.classes import bic_curve, class_profiles, group_summary
from seglab.plots.groups import clusters
from seglab.plots.kmeans import elbow, inertia_curve, kmeans_state, kmeans_steps
from seglab.plots.maps import (
    component_planes,
    hit_map,
    mid_map,
    som_images,
    som_map,
    som_schedule,
    som_steps,
)
from seglab.plots.panels import filmstrip
from seglab.plots.segments import evidence, profile
from seglab.plots.trees import dendrogram
from seglab.plots.verdicts import separation, stability

__all__ = [
    "bic_curve",
    "class_profiles",
    "clusters",
    "component_planes",
    "dendrogram",
    "elbow",
    "evidence",
    "filmstrip",
    "grid_map",
    "group_summary",
    "hit_map",
    "inertia_curve",
    "kmeans_state",
    "kmeans_steps",
    "mid_map",
    "outline_cells",
    "profile",
    "separation",
    "som_images",
    "som_map",
    "som_schedule",
    "som_steps",
    "stability",
]
