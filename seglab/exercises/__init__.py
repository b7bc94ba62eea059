"""The checks behind the exercises: one module a lesson, on the mechanism in `checking`.

Each module has four checks: `predict`, `implement`, `diagnose` and `decide`. A notebook imports
its module as `check`. An exercise cell, tagged `exercise`, leaves `...` for the student to fill
(`answer = ...`, or `return ...` in a function) and ends with the check, as in
`check.predict(answer)`. Its twin under "## Worked solutions" is tagged `solution`.

A check is a function that raises a `Hint` if the attempt is wrong. `expect`, `choose` and `call`
do that for the usual cases. The text given to `@exercise` is shown once the answer is right.

>>> import numpy as np
>>> from seglab.exercises.checking import call, choose, exercise, expect
>>> @exercise("The mean is the point with the least squared distance to the rest.")
... def implement(center):
...     for X in [np.array([[0.0], [1.0], [8.0]]), np.array([[1.0, 2.0], [3.0, 6.0]])]:
...         mistakes = {"That is the median.": np.median(X, axis=0)}
...         expect(call(center, X), X.mean(axis=0), mistakes, otherwise="Average each column.")
>>> implement(lambda X: ...)
Not attempted. Replace each ... with your answer and run the cell again.
>>> implement(lambda X: np.median(X, axis=0))
Not yet. That is the median.
>>> implement(lambda X: X.mean(axis=0))
Correct. The mean is the point with the least squared distance to the rest.

To predict, diagnose or decide, the student picks a number, letter or word:

>>> @exercise("Four: the team can serve no more, and three would merge unlike customers.")
... def decide(k):
...     choose(k, 4, {3: "Look at who is merged.", 5: "Count the campaigns."})
>>> decide(5)
Not yet. Count the campaigns.
"""
