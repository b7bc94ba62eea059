"""Three quick ways to keep the clusters of a growing tree. All give the same merges as this:

    a, b = np.unravel_index(table.argmin(), table.shape)    # closest_pair()
    table[a] = table[:, a] = linkage(table[a], table[b])    # merge(a, b)
    table[b] = table[:, b] = table[a, a] = np.inf

A cluster is named after one of its rows. Only the pair that `closest_pair` gave may be merged, and
its first name then stands for both.

>>> import numpy as np
>>> from seglab.methods.agglomerative import merges, single
>>> from scipy.spatial.distance import pdist
>>> X = np.array([[0.0], [1.0], [5.0]])
>>> list(merges(DistanceTable(pdist(X), np.ones(3), single)))
[(0, 1, 1.0), (0, 2, 4.0)]
"""

from seglab.fast.clusters.centers import Centers
from seglab.fast.clusters.spanning_tree import SpanningTree
from seglab.fast.clusters.table import DistanceTable

__all__ = ["Centers", "DistanceTable", "SpanningTree"]
