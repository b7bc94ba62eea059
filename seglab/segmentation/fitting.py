"""`segment`: prepare the columns, weigh the evidence, fit the favoured k and describe it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from seglab.analysis.evidence import Evidence, candidate_ks, sample_rows, weigh_evidence
from seglab.analysis.partitions import METHODS, Centers, Classes, Rows, averages, partitions
from seglab.analysis.profiles import describe, lone_column, suggest_names
from seglab.columns.checks import Table
from seglab.columns.preparation import ID, LEFT_OUT, Treatment, prepare
from seglab.fast.arrays import Ints
from seglab.methods.kmeans import KMeans
from seglab.methods.labels import largest_first
from seglab.methods.validation import random_generator
from seglab.segmentation.placing import as_customers, distances, in_chunks
from seglab.segmentation.result import Segmentation
from seglab.segmentation.saved import Finding, Model, Segment
from seglab.tables.names import listed, match_names
from seglab.tables.recipe import KINDS, Recipe
from seglab.tables.sources import Source
from seglab.tables.values import kind_of

FIT_ROWS = {"kmeans": 100_000, "hierarchical": 20_000, "latent_class": 20_000, "som": 20_000}
FIT_CELLS = 10_000_000  # rows times coordinates, for very wide tables
FAR = 1.5  # times the distance within which 99% of the rows lie from their segment's centre


class Final(NamedTuple):
    """One k, fitted for good: a label for every row of the table, largest segment first."""

    labels: Ints
    rule: Centers | Classes
    agreement: float  # between the labels and the rule, which only a tree lets differ


def segment(
    data: Source | Table,
    *,
    columns: Iterable[Any] | None = None,
    ignore: Iterable[Any] = (),
    id: Any = None,
    treat: Mapping[Any, Treatment] | None = None,
    method: str = "auto",
    k: int | Iterable[int] | None = None,
    progress: bool | None = None,
    random_state: Any = 0,
) -> Segmentation:
    """Find segments in a table of customers, and judge how real they are.

    data: a DataFrame, or a path or open file for `read_table`. One row is one customer.
    columns: those that form the segments; the others only describe them. By default, all but
        ids, dates, constants, and text that is personal or has many values.
    ignore: columns to leave out altogether.
    id: the column that names the rows, if it is not recognised.
    treat: by column, to override `result.decisions`: "number", "log", "category", "ticks" (a list
        of them in each cell), or the column's values from lowest to highest.
    method: "kmeans", "hierarchical", "latent_class" or "som". "auto" takes latent classes when
        at least half the columns are categories, and k-means otherwise.
    k: a number of segments, or a range to choose from; by default 2 to 8.
    progress: whether to show a progress bar; by default only for long work.

    >>> from seglab import datasets
    >>> shoppers = datasets.load_shopping()
    >>> result = segment(shoppers, columns=shoppers.columns[-2:])
    >>> result.k, result.verdict
    (5, 'natural')
    """
    ks, rng = candidate_ks(k), random_generator(random_state)
    ignore, columns = listed(ignore), None if columns is None else listed(columns)

    def is_needed(name: str) -> bool:
        is_listed = columns is None or bool(match_names([name], columns))
        return is_listed and not match_names([name], [*ignore, id])

    table = as_customers(data, Recipe(), is_needed)
    preparation = prepare(table, columns=columns, ignore=ignore, id=id, treat=treat)
    evidence = weigh_evidence(
        table, ks, method=method, preparation=preparation, progress=progress, random_state=rng
    )
    fitted, rows = evidence.sample, evidence.rows
    if len(table) > len(fitted):
        most = min(FIT_ROWS[evidence.method], FIT_CELLS // len(preparation.owners))
        fitted, rows = sample_rows(table, preparation, most, rng)

    # The verdict must be about the segments handed over. If they measure worse than those of the
    # evidence's own sample, another k may take the lead.
    finals: dict[int, Final] = {}
    while (chosen := evidence.k) not in finals:
        final = finals[chosen] = _finish(table, evidence, chosen, fitted, rows, rng)
        judged = final.labels[evidence.sample]
        if evidence.method in ("kmeans", "som"):  # as in the resamples, with the gaps filled
            judged = final.rule.place(evidence.rows.filled, preparation)
        if len(np.unique(judged)) < chosen:
            judged = final.labels[evidence.sample]
        evidence = evidence.with_labels(chosen, judged)

    final = finals[chosen]
    model = _model(table, evidence, final, final.labels[fitted], rows)
    labels = pd.Series(final.labels, table.index, name="segment")
    ids = None if preparation.id is None else table[preparation.id]
    return Segmentation(model, labels, ids)


def _finish(
    table: pd.DataFrame,
    evidence: Evidence,
    k: int,
    fitted: Ints,
    rows: Rows,
    rng: np.random.Generator,
) -> Final:
    """Fit k segments on `rows`, the table's rows at positions `fitted`, and label all the rest."""
    own, rule, _ = evidence.fits[k]
    if rows is not evidence.rows:
        if evidence.method == "kmeans" and isinstance(rule, Centers):
            kmeans = KMeans(k, init=np.array(rule.centers), tol=1e-6).fit(rows.points)
            rule = replace(rule, centers=kmeans.cluster_centers_.tolist())
        elif fit := partitions(rows, evidence.method, [k], int(rng.integers(2**31))).get(k):
            own, rule, _ = fit

    preparation = rows.preparation
    placed = [rule.place(preparation.values(chunk), preparation) for chunk in in_chunks(table)]
    labels, agreement = np.concatenate(placed), 1.0
    if evidence.method == "hierarchical":
        agreement = float(np.mean(labels[fitted] == own))
        labels[fitted] = own
    if any(len(np.unique(labels[part])) < k for part in (evidence.sample, fitted)):
        raise ValueError(f"One of the {k} segments came out all but empty. Use a smaller k.")
    labels, order = largest_first(labels, k)
    return Final(labels, replace(rule, segments=order.argsort()[rule.segments].tolist()), agreement)


def _model(
    table: pd.DataFrame, evidence: Evidence, final: Final, row_labels: Ints, rows: Rows
) -> Model:
    preparation, trial = rows.preparation, evidence.trials[evidence.k]
    traits = describe(table, preparation, final.labels)
    centers = averages(rows.points, row_labels)
    seen = evidence.rows.values
    spread = distances(preparation.points(seen), centers, final.labels[evidence.sample])
    parts = suggest_names(traits), np.bincount(final.labels).tolist(), trial.stability.tolist()
    reasons = evidence.reasons
    if lone := lone_column(evidence.rows.filled, preparation, trial.labels):
        reasons.append(f"One column alone makes these segments: {lone}.")
    findings = evidence.table.reset_index().astype(object)
    findings = findings.where(findings.notna(), None)
    return Model(
        method=evidence.method,
        verdict=trial.verdict,
        reasons=reasons,
        notes=_notes(table, evidence, final, len(row_labels)),
        segments=[Segment(*part) for part in zip(*parts, centers.tolist(), strict=True)],
        far=FAR * float(np.quantile(spread, 0.99, method="lower")),
        preparation=preparation,
        rule=final.rule,
        recipe=_recipe(table),
        profile=traits,
        evidence=[Finding(**finding) for finding in findings.to_dict("records")],
    )


def _recipe(table: pd.DataFrame) -> Recipe | None:
    """How the table was read, but not for any column that has become something else since."""
    if "read_table" not in table.attrs:
        return None
    recipe = Recipe.of(table.attrs["read_table"])
    types = {
        name: kind
        for name, kind in recipe.types.items()
        if name not in table or kind_of(table[name]) == (kind if kind in KINDS else "date")
    }
    return replace(recipe, types=types)


def _notes(table: pd.DataFrame, evidence: Evidence, final: Final, n_fitted: int) -> list[str]:
    preparation, n = evidence.rows.preparation, len(table)
    width = len(preparation.sources)
    made = f"Made by {METHODS[evidence.method]} from {width} column{'s' * (width > 1)}"
    left_out = [decision.column for decision in preparation.log if decision.role in (ID, LEFT_OUT)]
    notes = [f"{made}, leaving out {', '.join(left_out)}." if left_out else f"{made}."]
    if len(evidence.sample) < n:
        notes.append(f"The evidence comes from a random sample of {len(evidence.sample):,} rows.")
    if n_fitted < n:
        notes.append(
            f"The segments were fitted on a random sample of {n_fitted:,} rows, and all {n:,} "
            "were then assigned and profiled."
        )
    if evidence.method == "hierarchical":
        notes.append(
            "New rows join the nearest branch of the tree, which agrees with the tree's own cut "
            f"for {final.agreement:.1%} of its rows."
        )
    who = [d.column for d in preparation.log if d.role == ID or d.treatment == "personal details"]
    for name in who:
        if table[name].iloc[:10_000].dropna().duplicated().mean() > 0.1:
            notes.append(
                f"Values of {name} repeat. If the rows are purchases and not customers, "
                "summarise them with rfm first."
            )
            break
    return notes
