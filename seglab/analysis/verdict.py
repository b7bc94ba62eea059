"""What the evidence for one number of segments amounts to.

natural        the segments are separate groups, with emptier space between them
reproducible   they are slices of a continuum, but resampling gives the same slices
constructed    another sample would be cut differently
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from seglab.columns.categories import FEW_ROWS
from seglab.fast.arrays import Floats, Ints

Verdict = Literal["natural", "reproducible", "constructed"]
STABLE = 0.8  # the least stability of a segment that counts as found again
SEPARATE = 4.2  # well clear of the 3.46 that cutting an even spread gives
SEPARATE_ANSWERS = 3.5  # a table of categories alone has no even spread to cut
MARGIN = 1.1  # over nine in ten of the tables with no clusters
MEANINGS = {
    "natural": "The customers fall into separate groups.",
    "reproducible": "The segments are not separate groups, but they are a dependable way to "
    "slice the customers: resampling them gives the same slices.",
    "constructed": "The segments are one of many ways to slice the customers. Use them if they "
    "are convenient, but another sample would be cut differently.",
}


@dataclass(frozen=True)
class Trial:
    """Everything measured for one k.

    >>> halves = np.repeat([0, 1], 50)
    >>> Trial(halves, np.ones((20, 2)), 9.0, np.array([2.6, 2.7, 2.8])).verdict
    'natural'
    >>> Trial(halves, np.ones((20, 2)), 2.7, np.array([2.6, 2.7, 2.8])).verdict
    'reproducible'
    """

    labels: Ints
    stabilities: Floats  # (resamples, segments)
    separation: float  # of the closest two segments
    reference: Floats  # the same, in each table with no clusters
    silhouette: float = np.nan
    bic: float = np.nan
    bic_of_fewer: float = np.nan  # the best BIC with fewer classes, one included
    floor: float = SEPARATE  # the least separation that counts, whatever the reference shows

    @property
    def stability(self) -> Floats:
        """Each segment's mean over the resamples."""
        return self.stabilities.mean(axis=0)

    @property
    def smallest(self) -> float:
        """The share of the rows that the smallest segment holds."""
        return float(np.bincount(self.labels).min() / len(self.labels))

    @property
    def has_sliver(self) -> bool:
        """Whether some segment is too small to tell from a few odd rows."""
        rows = len(self.labels)
        return np.bincount(self.labels).min() < max(2, min(FEW_ROWS, rows // 8), rows // 100)

    @property
    def needed(self) -> float:
        """The separation that data with no clusters hardly ever reaches."""
        if not len(self.reference):
            return np.inf
        return float(max(self.floor, MARGIN * np.quantile(self.reference, 0.9)))

    @property
    def verdict(self) -> Verdict:
        """One of "natural", "reproducible" and "constructed"."""
        if self.stability.min() < STABLE or self.has_sliver or self.bic > self.bic_of_fewer:
            return "constructed"
        return "natural" if self.separation > self.needed else "reproducible"

    @property
    def reasons(self) -> list[str]:
        """The grounds for the verdict, in plain words."""
        style = ".2f" if f"{self.separation:.1f}" == f"{self.needed:.1f}" else ".1f"
        gap = f"The closest two segments are {self.separation:{style}} standard deviations apart."
        if len(self.reference):
            gap += (
                f" Cutting look-alike data with no groups gives {np.median(self.reference):.1f}; "
                f"it takes more than {self.needed:{style}} to count as separate groups."
            )
        stable = int((self.stability >= STABLE).sum())
        return [
            gap,
            f"{len(self.stabilities)} resamples of the rows find {stable} of the "
            f"{len(self.stability)} segments again. The lowest stability is "
            f"{self.stability.min():.2f} out of 1, and {STABLE} counts as stable.",
            *self.objections,
        ]

    @property
    def objections(self) -> list[str]:
        """What makes the segments "constructed", however stable and separate they are."""
        reasons = []
        if self.bic > self.bic_of_fewer:
            reasons.append("Fewer classes explain the data as well (their BIC is lower).")
        if self.has_sliver:
            reasons.append("The smallest segment has too few rows to count as a group.")
        return reasons
