"""All that a segmentation knows apart from its customers, and the JSON file that holds it."""

import json
import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from seglab.analysis.partitions import METHODS, Centers, Classes
from seglab.analysis.profiles import Trait
from seglab.analysis.verdict import Verdict
from seglab.columns.categories import Category
from seglab.columns.checks import LARGEST_VALUE
from seglab.columns.preparation import Preparation
from seglab.tables.recipe import Recipe
from seglab.tables.rfm import PURCHASES
from seglab.tables.sources import existing
from seglab.tables.writing import begins_with, replacing

FORMAT, VERSION = "seglab-segmentation", 2
MAX_BYTES = 100_000_000


@dataclass(frozen=True)
class Segment:
    """One segment. `center` is its members' mean point."""

    name: str
    size: int
    stability: float
    center: list[float]


@dataclass(frozen=True)
class Finding:
    """One row of the evidence table."""

    k: int
    smallest: float
    silhouette: float | None
    stability: float
    separation: float
    no_clusters: float | None
    needed: float | None
    verdict: Verdict
    bic: float | None = None


@dataclass(frozen=True)
class Model:
    """The content of a saved file. docs/saved-format.md describes each field."""

    __pydantic_config__ = {"allow_inf_nan": False}

    method: str
    verdict: Verdict
    reasons: list[str]
    notes: list[str]
    segments: list[Segment]
    far: float
    preparation: Preparation
    rule: Centers | Classes
    recipe: Recipe | None
    profile: list[Trait]
    evidence: list[Finding]


def write_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Write `model` as JSON. If that fails, a file already at `path` stays as it was."""
    if alone := [segment.name for segment in model.segments if segment.size == 1]:
        raise ValueError(
            f"Segment {alone[0]!r} has one member, so saving its average would save that "
            "customer's row. Use a smaller k, or leave the row out."
        )
    parts = _schema().dump_python(model, mode="json", exclude={"preparation": {"describing"}})
    content = {"format": FORMAT, "version": VERSION, **parts}
    with replacing(path, begins_with(f'"format": "{FORMAT}"'.encode())) as draft:
        text = json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False)
        draft.write_text(text + "\n", encoding="utf-8", newline="\n")


def read_model(path: str | os.PathLike[str]) -> Model:
    """Read what `write_model` wrote, refusing any other file with the reason."""
    from pydantic import ValidationError

    file = existing(path)
    foreign = f"{path} is not a segmentation saved by seglab"
    if file.stat().st_size > MAX_BYTES:
        raise ValueError(f"{foreign}: it is past the limit of {MAX_BYTES // 10**6} MB.")
    try:
        content = json.loads(file.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{foreign}, or it is damaged: it is not JSON ({error}).") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise ValueError(f"{foreign}. Pass a file written by Segmentation.save.")
    version = content.get("version")
    if isinstance(version, int) and version > VERSION:
        raise ValueError(
            f"{path} was saved by a newer seglab, in format version {version}; this one reads "
            f"up to version {VERSION}. Upgrade seglab."
        )
    if version == 1:  # its `reading` is a recipe with only the types, decimal mark and day order
        content["recipe"] = content.get("reading")
    try:
        model: Model = _schema().validate_python(content)
        _check_parts_agree(model, version)
    except ValidationError as error:
        first = error.errors()[0]
        fault = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except Exception as error:  # parts that disagree can fail anywhere in the trial placing
        fault = str(error)
    else:
        return model
    raise ValueError(f"{path} is damaged ({fault}). Restore a copy, or segment and save again.")


def _schema() -> Any:
    from pydantic import TypeAdapter  # slow to import, and only files need it

    return TypeAdapter(Model)


def _check_parts_agree(model: Model, version: object) -> None:
    k, preparation, rule = len(model.segments), model.preparation, model.rule
    centers = [segment.center for segment in model.segments]
    if isinstance(rule, Centers):
        centers, n_parts = centers + rule.centers, len(rule.centers)
    else:
        n_parts = len(rule.model["shares"])
    checks = {
        "version": version in range(1, VERSION + 1),
        "method": model.method in METHODS,
        "segments": k >= 2 and all(segment.size > 0 for segment in model.segments),
        "far": model.far >= 0,
        "rule": set(rule.segments) == set(range(k)) and len(rule.segments) == n_parts,
        "centers": all(
            len(center) == len(preparation.owners) and np.abs(center).max() < LARGEST_VALUE
            for center in centers
        ),
        "preparation": preparation.log
        and all(
            len(c.levels) >= 2
            if isinstance(c, Category)
            else c.low < c.high and all(x is None or x > 1e-300 for x in (c.spread, c.log_unit))
            for c in preparation.columns
        ),
        "recipe": not model.recipe or set(model.recipe.purchases) in (set(), set(PURCHASES)),
        "profile": {(len(t.by_segment), len(t.contrasts)) for t in model.profile} == {(k, k)}
        and model.profile[0].forms,
        "evidence": k in [finding.k for finding in model.evidence],
    }
    if wrong := [part for part, holds in checks.items() if not holds]:
        raise ValueError(f"{wrong[0]}: the values do not fit the rest of the file")
    (model.recipe or Recipe()).check()
    with np.errstate(over="raise"):
        rule.place(np.zeros((1, len(preparation.columns))), preparation)
