"""The dendrogram."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba

from seglab.fast.arrays import Floats, Ints
from seglab.methods.merge_table import Layout
from seglab.methods.tree import Tree
from seglab.methods.validation import check_count
from seglab.plots.style import INK, as_text, axes_or_new, group_color, group_marker

MOST_LEAVES = 400  # more only paint over one another
MOST_NAMED_LEAVES = 40
MOST_BOXES = 30
HEADROOM = 1.08  # how far above the last merge a cut still fits


def dendrogram(
    model: Tree,
    ax: Axes | None = None,
    *,
    n_clusters: int | None = None,
    height: float | None = None,
    leaf_names: Sequence[Any] | None = None,
    max_leaves: int = MOST_LEAVES,
    show_cut: bool = True,
) -> Axes:
    """Draw a fitted tree with its cut, each group boxed and coloured as in `labels_`.

    `n_clusters` or `height` shows another cut, as `model.cut` would label it. A tree of more than
    `max_leaves` rows is drawn from the top down to that many branches. Up to 40 leaves are named
    on the axis, by `leaf_names` (one a row) or by position; a folded branch shows its size.

    >>> from seglab import Agglomerative
    >>> ax = dendrogram(Agglomerative(2).fit([[0], [1], [5]]), leaf_names=["Ann", "Bo", "Cy"])
    >>> [text.get_text() for text in ax.get_xticklabels()]
    ['Cy', 'Ann', 'Bo']
    """
    if not isinstance(model, Tree):
        raise ValueError(f"Pass a fitted Agglomerative or Divisive, not {type(model).__name__}.")
    heights, table = model.cut_heights(), model.linkage_matrix_
    is_own_cut = n_clusters is None and height is None
    labels = model.labels_ if is_own_cut else model.cut(n_clusters, height=height)
    n_rows, n_groups = len(labels), int(labels.max()) + 1
    if leaf_names is not None and len(leaf_names) != n_rows:
        raise ValueError(f"leaf_names has {len(leaf_names)} names, but there are {n_rows} rows.")
    n_leaves = min(n_rows, max(check_count("max_leaves", max_leaves), min(n_groups, MOST_LEAVES)))

    layout = Layout.of(table)
    leaf_at = np.append(0, np.cumsum(layout.joins >= n_rows - n_leaves))  # by position
    group_of = labels[layout.leaves[layout.starts]]  # by cluster
    group_of[2 * n_rows - n_groups if show_cut else 0 :] = -1

    ax = axes_or_new(ax, size=(7.4, 4.2))
    across = _draw_branches(ax, table, leaf_at[layout.starts], group_of, n_leaves)
    top = float(heights.max(initial=0)) or 1.0
    if show_cut:
        if height is None:
            steps = np.concatenate([[0], heights, [HEADROOM * top]])
            height = steps[n_rows - n_groups : n_rows - n_groups + 2].mean()
        ax.axhline(height, color=INK, linestyle="--", linewidth=1.2, label="Cut")
        if n_groups <= MOST_BOXES:
            _draw_boxes(ax, labels[layout.leaves], leaf_at, height)
            for cluster in _group_tops(table, n_groups):
                group = group_of[cluster]
                color, marker = group_color(group), group_marker(group)
                ax.plot(across[cluster], height, color=color, marker=marker, mew=0, markersize=8)
        top = max(top, height / HEADROOM)

    margin = 0.5 + n_leaves / 100
    ax.set(xlim=(-margin, n_leaves - 1 + margin), ylim=(0, 1.1 * top))
    ax.set_ylabel(_height_title(model))
    _name_leaves(ax, layout.leaves, leaf_at, leaf_names)
    return ax


def _draw_branches(
    ax: Axes, table: Floats, first_leaf: Ints, group_of: Ints, n_leaves: int
) -> Floats:
    """Draw the last merges, and return how far across each cluster stands."""
    n_rows = len(table) + 1
    shown = np.arange(2 * n_rows - n_leaves, 2 * n_rows - 1)
    children = table[shown - n_rows, :2].astype(np.int64)
    across, up = first_leaf.astype(np.float64), np.zeros(len(first_leaf))
    up[shown] = table[shown - n_rows, 2]
    for cluster, (left, right) in zip(shown.tolist(), children.tolist(), strict=True):
        across[cluster] = (across[left] + across[right]) / 2

    tops = np.repeat(up[shown, None], 2, axis=1)
    bars = np.stack([across[children], tops], axis=2)
    feet = np.stack([across[children], up[children]], axis=2)
    stems = np.stack([feet, bars], axis=2).reshape(-1, 2, 2)
    groups = np.append(group_of[shown], group_of[children]).tolist()
    rgba = {group: to_rgba(group_color(group)) for group in set(groups)}
    lines = LineCollection(
        [*bars, *stems],
        colors=[rgba[group] for group in groups],
        linewidths=1.8 if n_leaves <= MOST_NAMED_LEAVES else 1.0,
        capstyle="projecting",
    )
    ax.add_collection(lines, autolim=False)
    return across


def _group_tops(table: Floats, n_groups: int) -> list[int]:
    """The clusters that a cut leaves as groups."""
    n_rows = len(table) + 1
    undone = table[n_rows - n_groups :, :2].astype(np.int64)
    return undone[undone < 2 * n_rows - n_groups].tolist() or [2 * n_rows - 2]


def _draw_boxes(ax: Axes, groups: Ints, leaf_at: Ints, height: float) -> None:
    """Box each run of equal `groups`, which are in leaf order."""
    firsts = np.flatnonzero(np.diff(groups, prepend=-1))
    edges = np.append(leaf_at[firsts], leaf_at[-1] + 1)
    colors = [group_color(group) for group in groups[firsts]]
    boxes = PolyCollection(
        [
            [(left, 0), (left, height), (right, height), (right, 0)]
            for left, right in zip(edges[:-1] - 0.4, edges[1:] - 0.6, strict=True)
        ],
        facecolors=[to_rgba(color, 0.12) for color in colors],
        edgecolors=[to_rgba(color, 0.6) for color in colors],
        linewidths=0.8,
        zorder=0.5,
    )
    ax.add_collection(boxes, autolim=False)


def _height_title(model: Tree) -> str:
    linkage = model.get_params().get("linkage")
    if linkage is None:
        return "Height (diameter before the split)"
    if callable(linkage):
        return "Height (your linkage)"
    return f"Height ({'Ward' if linkage == 'ward' else linkage} linkage)"


def _name_leaves(ax: Axes, rows: Ints, leaf_at: Ints, leaf_names: Sequence[Any] | None) -> None:
    sizes = np.bincount(leaf_at)
    folded = f", folded into {len(sizes)} branches" if len(sizes) < len(rows) else ""
    ax.set_xlabel(f"{len(rows):,} {'rows' if len(rows) > 1 else 'row'}{folded}")
    if len(sizes) > MOST_NAMED_LEAVES:
        ax.set_xticks([])
        return
    names = range(len(rows)) if leaf_names is None else list(leaf_names)
    texts = [
        as_text(names[row]) if size == 1 else f"({size:,})"
        for row, size in zip(rows[sizes.cumsum() - 1], sizes, strict=True)
    ]
    is_crowded = len(texts) * (max(map(len, texts)) + 1) > 60
    ax.set_xticks(range(len(texts)), texts, rotation=90 if is_crowded else 0)
