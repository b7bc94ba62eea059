"""A table of people as EM needs it: answers to questions, and measurements with gaps.

Arrays with an entry for each class and person are (classes, people), so that the innermost loops
run over many people at once.

Bundles. A few questions are treated as one, whose answers are their combinations. A combination's
sum is worked out once a step rather than once a person, who then needs far fewer look-ups.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import pairwise, product
from typing import Any

import numpy as np

from seglab.fast.arrays import Floats, Ints
from seglab.fast.compiled import kernel, summing_kernel
from seglab.fast.threads import in_parallel, spans

BLANK = -1  # the number of "not answered"
PEOPLE_PER_CALL = 10_000
PEOPLE_A_COMBINATION, MOST_COMBINATIONS = 30, 700
FAINTEST = -500.0  # a logarithm: no class is ever quite empty, and no sum turns subnormal


@dataclass(frozen=True)
class People:
    """Answers are numbered straight through: question q owns `edges[q]` up to `edges[q + 1]`.

    With `one_hot` for a table of 0s and 1s, a row for each person and a column for each answer:

    >>> answers, values = np.array([[0, 1, 1], [2, 3, BLANK]]), np.array([[1.0, 2.0, np.nan]])
    >>> people = People(answers, values, np.ones(3), edges=np.array([0, 2, 4]))
    >>> one_hot = np.array([[1, 0, 1, 0], [0, 1, 0, 1], [0, 1, 0, 0]])
    >>> scores, members = np.arange(8.0).reshape(2, 4), np.array([[1.0, 2, 3], [4, 5, 6]])
    >>> np.allclose(people.sum_over_answers(scores), scores @ one_hot.T)
    True
    >>> np.allclose(people.count_answers(members), members @ one_hot)
    True

    And for the measurements, in which NaN counts for nothing:

    >>> from scipy.stats import norm
    >>> means, variances = people.moments(members)
    >>> np.allclose(means[0], np.average(values[0, :2], weights=members[0, :2]))
    True
    >>> np.allclose(variances[0], np.cov(values[0, :2], aweights=members[0, :2], bias=True))
    True
    >>> densities = norm.logpdf(values, means[:, :, None], np.sqrt(variances)[:, :, None])
    >>> np.allclose(people.log_density(means, variances), np.nansum(densities, axis=1))
    True
    """

    answers: Ints  # (questions, people)
    values: Floats  # (measurements, people)
    weights: Floats  # (people,)
    edges: Ints

    def __len__(self) -> int:
        return len(self.weights)

    def take(self, rows: Ints, weights: Floats) -> "People":
        """Some of the people, with new weights."""
        answers, values = self.answers.take(rows, axis=1), self.values.take(rows, axis=1)
        return People(answers, values, weights, self.edges)

    def sum_over_answers(self, scores: Floats) -> Floats:
        """`scores @ one_hot.T`: for each class and person, the scores of the answers given."""
        (combined, parts), sums = self._bundles, np.zeros((len(scores), len(self)))

        def look_up(start: int, stop: int) -> None:
            _look_up(start, stop, combined, parts, scores, sums, np.empty(len(parts)))

        if scores.size:
            _in_pieces(look_up, len(self))
        return sums

    def count_answers(self, members: Floats) -> Floats:
        """`members @ one_hot`: for each class, how many of its members gave each answer."""
        combined, parts = self._bundles

        def count(start: int, stop: int) -> Floats:
            counts = np.zeros((len(members), self.edges[-1]))
            if counts.size:
                _count(start, stop, combined, parts, members, counts, np.zeros(len(parts)))
            return counts

        return reduce(np.add, _in_pieces(count, len(self)))

    def question_totals(self, counts: Floats) -> Floats:
        """Each answer's count replaced by the total for its question, which is never quite 0."""
        firsts, question_of = self._questions
        return (np.add.reduceat(counts, firsts, axis=1) + 1e-300).take(question_of, axis=1)

    def log_density(self, means: Floats, variances: Floats) -> Floats:
        """For each class and person, the log of the class's bell curves at the measurements."""
        sums = np.zeros((len(means), len(self)))
        _in_pieces(_add_densities, len(self), self.values, means, variances, sums)
        return sums

    def moments(self, members: Floats) -> tuple[Floats, Floats]:
        """Each class's mean and variance of each measurement; 0 and 0 if nobody was measured."""
        shape, at_once = (len(members), len(self.values)), 1 + 40 * PEOPLE_PER_CALL // members.size
        means, variances = np.zeros(shape), np.zeros(shape)
        if means.size:
            _in_pieces(
                _moments, len(self.values), self.values, members, means, variances, size=at_once
            )
        return means, variances

    @cached_property
    def _questions(self) -> tuple[Ints, Ints]:
        firsts = self.edges[:-1].repeat(np.diff(self.edges))
        return np.unique(firsts, return_inverse=True)

    @cached_property
    def _bundles(self) -> tuple[Ints, Ints]:
        """Each person's combination in each bundle, and the answers in each combination."""
        choices = [[*range(*span), BLANK] for span in pairwise(self.edges.tolist())]
        most = min(len(self) // PEOPLE_A_COMBINATION, MOST_COMBINATIONS)
        bundles = list(_runs(list(map(len, choices)), most))
        combined = np.zeros((len(bundles), len(self)), np.uint32)
        parts: list[tuple[int, ...]] = []
        for combination, questions in zip(combined, bundles, strict=True):
            for q in questions:  # a question's choices are the digits of a combination's number
                digits = np.arange(-self.edges[q], len(choices[q]), dtype=np.int32).view(np.uint32)
                combination *= len(choices[q])
                combination += digits.take(self.answers[q])
            combination += len(parts)
            padding = [[BLANK]] * (max(map(len, bundles)) - len(questions))
            parts += product(*(choices[q] for q in questions), *padding)
        return combined, np.array(parts, dtype=np.intp, ndmin=2)


def normalize(scores: Floats) -> tuple[Floats, Floats]:
    """`exp(scores)` over its column sums, and the logs of those sums. It uses up `scores`.

    >>> joint = np.array([[1.0, 6.0], [3.0, 2.0]])
    >>> shares, logs = normalize(np.log(joint))
    >>> np.allclose(shares, joint / joint.sum(axis=0)), np.allclose(logs, np.log(joint.sum(axis=0)))
    (True, True)
    """
    largest, totals = np.empty(scores.shape[1]), np.zeros(scores.shape[1])

    def one_piece(start: int, stop: int) -> None:
        _subtract_largest(start, stop, scores, largest)  # so that the exponentials stay in range
        np.exp(some := scores[:, start:stop], out=some)
        _divide_by_total(start, stop, scores, totals)
        largest[start:stop] += np.log(totals[start:stop])

    _in_pieces(one_piece, len(largest))
    return scores, largest


def _in_pieces(
    work: Callable[..., Any], length: int, *arrays: np.ndarray, size: int = 0
) -> list[Any]:
    """`work(start, stop, *arrays)` for each piece. Most of a search's steps have only one."""
    size = size or PEOPLE_PER_CALL
    if length <= size:
        return [work(0, length, *arrays)]
    return in_parallel(lambda span: work(span.start, span.stop, *arrays), spans(length, size))


def _runs(n_choices: list[int], most: int) -> Iterator[list[int]]:
    """Runs of questions with at most `most` combinations between them."""
    questions: list[int] = []
    for q, n in enumerate(n_choices):
        if questions and math.prod(n_choices[questions[0] : q]) * n > most:
            yield questions
            questions = []
        questions.append(q)
    if questions:
        yield questions


@kernel
def _look_up(
    start: int, stop: int, combined: Ints, parts: Ints, scores: Floats, sums: Floats, table: Floats
) -> None:
    for k in range(len(scores)):
        for combination in range(len(parts)):
            total = 0.0
            for j in range(parts.shape[1]):
                total += scores[k, parts[combination, j]] if parts[combination, j] != BLANK else 0.0
            table[combination] = total
        for bundle in range(len(combined)):
            for i in range(np.uintp(start), np.uintp(stop)):
                sums[k, i] += table[combined[bundle, i]]


@kernel
def _count(
    start: int, stop: int, combined: Ints, parts: Ints, members: Floats, counts: Floats,
    table: Floats,
) -> None:  # fmt: skip
    for k in range(len(members)):
        for i in range(np.uintp(start), np.uintp(stop)):
            here = members[k, i]
            for bundle in range(len(combined)):  # innermost, or each sum would wait for the last
                table[combined[bundle, i]] += here
        for combination in range(len(parts)):
            for j in range(parts.shape[1]):
                if parts[combination, j] != BLANK:
                    counts[k, parts[combination, j]] += table[combination]
            table[combination] = 0.0


@kernel
def _subtract_largest(start: int, stop: int, scores: Floats, largest: Floats) -> None:
    for k in range(len(scores)):
        for i in range(np.uintp(start), np.uintp(stop)):
            largest[i] = largest[i] if k and largest[i] > scores[k, i] else scores[k, i]
    for k in range(len(scores)):
        for i in range(np.uintp(start), np.uintp(stop)):
            gap = scores[k, i] - largest[i]
            scores[k, i] = gap if gap > FAINTEST else FAINTEST


@kernel
def _divide_by_total(start: int, stop: int, scores: Floats, totals: Floats) -> None:
    for k in range(len(scores)):
        for i in range(np.uintp(start), np.uintp(stop)):
            totals[i] += scores[k, i]
    for k in range(len(scores)):
        for i in range(np.uintp(start), np.uintp(stop)):
            scores[k, i] /= totals[i]


@kernel
def _add_densities(
    start: int, stop: int, values: Floats, means: Floats, variances: Floats, sums: Floats
) -> None:
    for k in range(len(means)):
        for j in range(len(values)):
            mean, steepness = means[k, j], 0.5 / variances[k, j]
            peak = -0.5 * math.log(2 * math.pi * variances[k, j])
            for i in range(np.uintp(start), np.uintp(stop)):
                gap = values[j, i] - mean
                sums[k, i] += peak - steepness * gap * gap if gap == gap else 0.0


@summing_kernel
def _moments(
    start: int, stop: int, values: Floats, members: Floats, means: Floats, variances: Floats
) -> None:
    for j in range(start, stop):
        for k in range(len(members)):
            size = total = squares = 0.0
            for i in range(values.shape[1]):
                here, x = members[k, i], values[j, i]
                size += here if x == x else 0.0
                total += here * x if x == x else 0.0
            if size > 0:
                means[k, j] = mean = total / size
                for i in range(values.shape[1]):
                    here, gap = members[k, i], values[j, i] - mean
                    squares += here * gap * gap if gap == gap else 0.0
                variances[k, j] = squares / size
