"""Expectation-maximization (EM) for latent classes.

Each person belongs to one hidden class. A class has a share of the people, a chance of giving each
answer, and a bell curve for each measurement. Within a class the columns are independent, so
person i, as a member of class k, has the probability

    joint[k, i] = share[k] * product over columns of P(the person's value | class k)

E step: membership[k, i] = joint[k, i] / (sum over classes of joint[:, i]), which is Bayes' rule.
M step: shares, chances, means and variances become averages weighted by membership.

Neither step can lower the likelihood, the product over people of (sum over classes of joint).
A missing value is no evidence: it drops out of the product, and out of the averages.

In the comments, `one_hot` has a row for each person and a 0/1 column for each possible answer.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from seglab.fast.arrays import Floats
from seglab.fast.leaps import extrapolate
from seglab.fast.people import People, normalize

RAREST = 1e-15  # no answer is quite impossible, so everyone has a finite log-likelihood


class Classes(NamedTuple):
    """A model. Each array has a row for every class."""

    shares: Floats
    chances: Floats  # a column for each answer to each question
    variances: Floats  # a column for each measurement
    means: Floats


class Round(NamedTuple):
    """A model, and how well it explains the people."""

    classes: Classes
    log_likelihood: float


def expect(people: People, classes: Classes) -> tuple[Floats, Floats]:
    """The E step: the memberships, (classes, people), and each person's log-likelihood."""
    log_joint = people.sum_over_answers(np.log(classes.chances))  # log(chances) @ one_hot.T
    log_joint += np.log(classes.shares)[:, None]
    if classes.means.size:
        log_joint += people.log_density(classes.means, classes.variances)
    membership, log_totals = normalize(log_joint)  # joint / total, and log(total) over the classes
    return membership, log_totals


def maximize(people: People, membership: Floats, least_variances: Floats) -> Classes:
    """The M step: the classes that explain these memberships best."""
    members = membership * people.weights  # a weight of 3 stands for three such people
    sizes = members.sum(axis=1)
    counts = people.count_answers(members)  # members @ one_hot
    means, variances = people.moments(members)
    return Classes(
        shares=sizes / sizes.sum(),
        chances=np.fmax(counts / people.question_totals(counts), RAREST),
        variances=np.fmax(variances, least_variances),  # or a class could shrink onto one value
        means=means,
    )


def em_step(people: People, least_variances: Floats, classes: Classes) -> tuple[float, Classes]:
    """One E step and one M step: the log-likelihood of `classes`, and better classes."""
    membership, log_likelihoods = expect(people, classes)
    return (people.weights * log_likelihoods).sum(), maximize(people, membership, least_variances)


Step = Callable[[Classes], tuple[float, Classes]]  # `em_step`, on certain people


def climb(step: Step, classes: Classes) -> Iterator[Round]:
    """Repeat `em_step` on one set of people, until `until_flat` ends the run."""
    while True:
        log_likelihood, better = step(classes)
        yield Round(classes, log_likelihood)
        classes = better


def until_flat(rounds: Iterator[Round], least_gain: float, max_iter: int) -> Iterator[Round]:
    """End a climb once a round gains no more than `least_gain`, or after `max_iter` rounds."""
    last = next(rounds)
    yield last
    for latest in islice(rounds, max_iter):
        gain, last = latest.log_likelihood - last.log_likelihood, latest
        if gain > 0:
            yield latest
        if not gain > least_gain:
            return


def climb_with_leaps(step: Step, classes: Classes) -> Iterator[Round]:
    """Where classes overlap, EM creeps along a curve. So after each step, leap ahead on it.

    This is Varadhan and Roland's SQUAREM. A leap that lands lower than the step is not taken.
    """
    log_likelihood, ahead = step(classes)
    reach = 1.0  # the longest stride to try
    while True:
        yield Round(classes, log_likelihood)
        before, classes = classes, ahead
        log_likelihood, ahead = step(classes)

        guess, stride = extrapolate((before, classes, ahead), reach)
        _, landed = step(Classes(*guess))  # a valid model again, whatever the guess
        landed_log_likelihood, beyond = step(landed)
        if landed_log_likelihood >= log_likelihood:
            classes, log_likelihood, ahead = landed, landed_log_likelihood, beyond
            reach = max(reach, 4 * stride)
        else:
            reach = max(1.0, stride / 4)
