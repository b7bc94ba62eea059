"""Expectation-maximisation (EM) for latent classes.

The model gives row i, as a member of class k, the probability

    joint[k, i] = share[k] * product over columns j of P(the row's value in column j | class k)

E step: membership[k, i] = joint[k, i] / (sum over classes of joint[:, i]), which is Bayes' rule.
M step: shares, probabilities, means and variances become averages weighted by membership.

Neither step can lower the likelihood, the product over rows of (sum over classes of joint).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from operator import add

import numpy as np

from seglab.methods.compiled import check_for_stop, in_parallel, kernel, spans
from seglab.methods.latent_class_answers import BLANK, Patterns
from seglab.methods.latent_class_bundles import Bundles
from seglab.methods.validation import Floats, Ints

BLOCK = 5000  # patterns in one kernel call: their memberships stay in the processor's cache
RAREST = 1e-15  # no answer is quite impossible, so every row has a finite log-likelihood

Tallies = tuple[float, Floats, Floats, Floats]  # log-likelihood, sizes, counts and moments


class Parameters:
    """A model's numbers, as named views of one vector so that they can leap together."""

    def __init__(self, vector: Floats, n_classes: int, n_continuous: int) -> None:
        size = n_classes * n_continuous
        self.vector, self.n_positive = vector, len(vector) - size
        self.shares = vector[:n_classes]
        # (classes, answers). BLANK has probability 1: a missing answer is no evidence.
        self.probabilities = vector[n_classes : self.n_positive - size].reshape(n_classes, -1)
        self.variances = vector[self.n_positive - size : self.n_positive].reshape(n_classes, -1)
        self.means = vector[self.n_positive :].reshape(n_classes, -1)

    @staticmethod
    def of(shares: Floats, probabilities: Floats, variances: Floats, means: Floats) -> "Parameters":
        """Pack copies of the four arrays, each with a row for every class."""
        vector = np.concatenate([shares, probabilities, variances, means], axis=None)
        return Parameters(vector, *means.shape)

    def like(self, vector: Floats) -> "Parameters":
        """Parameters of the same shape that hold `vector`."""
        return Parameters(vector, *self.means.shape)


@kernel
def log_joint(
    answers: Ints,
    values: Floats,
    start: int,
    shares: Floats,
    log_probabilities: Floats,
    means: Floats,
    variances: Floats,
    joint: Floats,
) -> None:
    """Fill `joint` with the logarithms of joint[k, i], for the patterns from `start` on."""
    n_classes, n = joint.shape
    for k in range(n_classes):
        log_share = math.log(shares[k])
        for i in range(n):
            total = log_share
            for j in range(len(answers)):
                total += log_probabilities[k, answers[j, start + i]]
            joint[k, i] = total
        for j in range(len(values)):
            x, mean, steepness = values[j, start:], means[k, j], 0.5 / variances[k, j]
            log_peak = -0.5 * math.log(2 * math.pi * variances[k, j])
            for i in range(n):
                log_density = log_peak - steepness * (x[i] - mean) * (x[i] - mean)
                joint[k, i] += log_density if x[i] == x[i] else 0.0  # NaN is no evidence


@kernel
def subtract_largest(joint: Floats, largest: Floats) -> None:
    """Make each row's likeliest class 0, so that exponentials neither vanish nor overflow."""
    n_classes, n = joint.shape
    for i in range(n):
        largest[i] = joint[0, i]
    for k in range(1, n_classes):
        for i in range(n):
            largest[i] = joint[k, i] if joint[k, i] > largest[i] else largest[i]
    for k in range(n_classes):
        for i in range(n):
            gap = joint[k, i] - largest[i]
            joint[k, i] = gap if gap > -200.0 else -200.0  # no class is ever quite empty


def expect(
    patterns: Patterns, parameters: Parameters, start: int, stop: int
) -> tuple[Floats, Floats]:
    """The E step for patterns `start` to `stop`: their memberships and log-likelihoods."""
    p = parameters
    joint, largest = np.empty((len(p.shares), stop - start)), np.empty(stop - start)
    log_p = np.log(p.probabilities)
    log_joint(
        patterns.answers, patterns.values, start, p.shares, log_p, p.means, p.variances, joint
    )
    subtract_largest(joint, largest)
    np.exp(joint, out=joint)
    total = np.add.reduce(joint)
    return np.divide(joint, total, out=joint), np.log(total) + largest


@kernel(fastmath={"reassoc"})
def tally(
    answers: Ints,
    values: Floats,
    weights: Floats,
    start: int,
    membership: Floats,
    row_log_likelihood: Floats,
    means: Floats,
    sizes: Floats,
    counts: Floats,
    moments: Floats,
) -> float:
    """Count each row towards each class, in proportion to its membership.

    `sizes[k]` gets the people in class k, and `counts[k, answer]` those who gave that answer.
    `moments[k, j]` gets those measured in column j, their deviations from the class's mean, and
    the squares of the deviations. Returns the log-likelihood of the rows.
    """
    n_classes, n = membership.shape
    weight = weights[start:]
    for k in range(n_classes):
        people, size = membership[k], 0.0
        for i in range(n):
            people[i] = here = people[i] * weight[i]
            size += here
            for j in range(len(answers)):  # innermost, or each sum would wait for the last
                counts[k, answers[j, start + i]] += here
        sizes[k] = size
        for j in range(len(values)):
            x, mean = values[j, start:], means[k, j]
            measured = deviations = squares = 0.0
            for i in range(n):
                here, deviation = (people[i], x[i] - mean) if x[i] == x[i] else (0.0, 0.0)
                measured += here
                deviations += here * deviation
                squares += here * deviation * deviation
            moments[k, j, 0], moments[k, j, 1], moments[k, j, 2] = measured, deviations, squares
    log_likelihood = 0.0
    for i in range(n):
        log_likelihood += weight[i] * row_log_likelihood[i]
    return log_likelihood


@kernel
def maximize(
    sizes: Floats,
    counts: Floats,
    moments: Floats,
    edges: Ints,
    floors: Floats,
    shares: Floats,
    probabilities: Floats,
    means: Floats,
    variances: Floats,
) -> None:
    """The M step: turn tallies into the parameters that explain them best, in place."""
    everyone = 0.0
    for k in range(len(shares)):
        everyone += sizes[k]
    for k in range(len(shares)):
        shares[k] = sizes[k] / everyone
        for j in range(len(edges) - 1):
            answered = 0.0
            for answer in range(edges[j], edges[j + 1]):
                answered += counts[k, answer]
            for answer in range(edges[j], edges[j + 1]):
                probability = counts[k, answer] / answered
                probabilities[k, answer] = probability if probability > RAREST else RAREST
        for j in range(len(floors)):
            measured = moments[k, j, 0]
            if measured > 0:
                shift = moments[k, j, 1] / measured
                variance = moments[k, j, 2] / measured - shift * shift
                means[k, j] += shift
                variances[k, j] = variance if variance > floors[j] else floors[j]


@kernel
def leap(a: Floats, b: Floats, c: Floats, n_positive: int, reach: float, out: Floats) -> float:
    """Follow the curve through three successive EM results, to where it seems to be heading.

    This is Varadhan and Roland's SQUAREM. Returns the stride taken: 1 lands on `c`.
    """
    speed = bend = 0.0
    for i in range(len(a)):
        velocity, acceleration = b[i] - a[i], c[i] - 2 * b[i] + a[i]
        speed += velocity * velocity
        bend += acceleration * acceleration
    stride = math.sqrt(speed / bend)
    stride = reach if stride > reach else stride if stride > 1.0 else 1.0
    for i in range(len(a)):
        out[i] = a[i] + 2 * stride * (b[i] - a[i]) + stride * stride * (c[i] - 2 * b[i] + a[i])
        if i < n_positive and out[i] < c[i] / 10:  # EM cannot bring a zero back
            out[i] = c[i] / 10
    return stride


def _expect_and_tally(data: Patterns, old: Parameters, span: tuple[int, int]) -> Tallies:
    sizes, counts = np.empty(len(old.shares)), np.zeros(old.probabilities.shape)
    moments = np.empty((*old.means.shape, 3))
    rows = (data.answers, data.values, data.weights, span[0])
    log_likelihood = tally(*rows, *expect(data, old, *span), old.means, sizes, counts, moments)
    return log_likelihood, sizes, counts, moments


@dataclass(frozen=True)
class EM:
    """EM on one set of patterns, with the codebook's `edges` and the variance `floors`."""

    patterns: Patterns
    edges: Ints
    floors: Floats
    accelerate: bool

    def step(self, old: Parameters) -> tuple[float, Parameters]:
        """One E step and one M step: the log-likelihood of `old`, and better parameters."""
        if len(self.patterns) <= BLOCK:
            tallies = _expect_and_tally(self.patterns, old, (0, len(self.patterns)))
        else:
            tallies = self._tally_in_blocks(old)
        log_likelihood, *totals = tallies
        new = old.like(old.vector.copy())
        new.probabilities[:, BLANK] = 1.0
        parts = (new.shares, new.probabilities, new.means, new.variances)
        maximize(*totals, self.edges, self.floors, *parts)
        return log_likelihood, new

    def climb(
        self, now: Parameters, tol: float, max_iter: int
    ) -> Iterator[tuple[float, Parameters]]:
        """Yield the start and each improvement on it, each after its log-likelihood."""
        enough = tol * self.patterns.weights.sum()
        height, ahead = self.step(now)
        yield height, now
        reach = 1.0
        for _ in range(max_iter):
            check_for_stop()
            before, last = now, height
            now, (height, ahead) = ahead, self.step(ahead)
            if self.accelerate:
                guess = np.empty_like(now.vector)
                stride = leap(before.vector, now.vector, ahead.vector, now.n_positive, reach, guess)
                landed = self.step(now.like(guess))[1]  # a valid model again, whatever the guess
                landed_height, beyond = self.step(landed)
                if landed_height >= height:
                    now, height, ahead = landed, landed_height, beyond
                    reach = max(reach, 4 * stride)
                else:  # it overshot: keep the plain step, and leap less far next time
                    reach = max(1.0, stride / 4)
            if not height > last:
                return
            yield height, now
            if height - last <= enough:
                return

    def _tally_in_blocks(self, old: Parameters) -> Tallies:
        bundles = self._bundles
        combined = Parameters.of(
            old.shares, bundles.combine(old.probabilities), old.variances, old.means
        )
        work = partial(_expect_and_tally, bundles.patterns, combined)
        blocks = in_parallel(work, spans(len(self.patterns), BLOCK))
        log_likelihood, sizes, counts, moments = (
            reduce(add, part) for part in zip(*blocks, strict=True)
        )
        return log_likelihood, sizes, bundles.split(counts, self.edges[-1]), moments

    @cached_property
    def _bundles(self) -> Bundles:
        return Bundles(self.patterns, self.edges)
