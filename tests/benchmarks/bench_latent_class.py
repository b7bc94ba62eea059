"""Latent classes beside StepMix and poLCA, from the very same starts and with one stopping rule.

The peers run plain EM from every start on all rows. seglab also leaps ahead, and drops poor starts
early. Its likelihood must be no worse.
"""

import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

import seglab
from seglab.methods import latent_class
from tests.benchmarks.timing import Result, in_r, optional, timed

TOL = 1e-10  # gain in log-likelihood per row; StepMix's default, and seglab's at these sizes
MAX_ITER = 5000

POLCA = """
X <- read.table("{folder}/X") + 1; starts <- as.matrix(read.table("{folder}/starts"))
items <- as.formula(paste("cbind(", paste(names(X), collapse = ","), ") ~ 1"))
run <- function(s) {{
  rows <- (s - 1) * {k} + 1:{k}
  start <- lapply(seq_along(X), function(j) starts[rows, (j - 1) * {levels} + 1:{levels}])
  fit <- poLCA(items, X, {k}, probs.start = start, tol = {tol} * nrow(X), maxiter = {max_iter},
               calc.se = FALSE, verbose = FALSE)
  stopifnot(fit$probs.start.ok); fit$llik
}}
seconds <- Inf
for (i in 1:3) {{
  began <- Sys.time(); best <- max(sapply(1:(nrow(starts) / {k}), run))
  seconds <- min(seconds, as.numeric(Sys.time() - began, units = "secs"))
  if (seconds > 2) break
}}
cat(seconds, sprintf("%.6f", best))
"""


def survey(n_rows, n_questions, *, likeness):
    """Five classes that answer four-way questions; the higher `likeness`, the more alike."""
    rng = np.random.default_rng(0)
    truth = rng.choice(5, n_rows, p=[0.3, 0.25, 0.2, 0.15, 0.1])
    table = {}
    for j in range(n_questions):
        running = rng.dirichlet(np.full(4, likeness), 5).cumsum(axis=1)
        table[f"q{j}"] = (rng.random((n_rows, 1)) > running[truth, :3]).sum(axis=1)
    return pd.DataFrame(table)


def starting_probabilities(model, table):
    with mock.patch.object(latent_class, "best_start", wraps=latent_class.best_start) as search:
        model.fit(table)
    return [start.chances for start in search.call_args.args[1]]


def stepmix(codes, starts):
    if not (module := optional("stepmix")):
        return None
    levels = codes.max() + 1
    # Handing it one-hot columns spares it from encoding them again in every step.
    one_hot = np.eye(levels)[codes].reshape(len(codes), -1)
    coding = {"integer_codes": False, "max_n_outcomes": levels, "total_outcomes": one_hot.shape[1]}

    class FromStarts(module.StepMix):
        def _initialize_parameters(self, X, random_state):
            super()._initialize_parameters(X, random_state)
            self._mm.parameters["pis"] = next(self.waiting).copy()

    def fit():
        peer = FromStarts(
            len(starts[0]), measurement="categorical", measurement_params=coding, progress_bar=0,
            n_init=len(starts), abs_tol=TOL, max_iter=MAX_ITER, random_state=0,
        )  # fmt: skip
        peer.waiting = iter(starts)
        return peer.fit(one_hot).lower_bound_ * len(codes)

    return timed(fit, budget=0)


def polca(codes, starts):
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "X"), codes, "%d")
        np.savetxt(Path(folder, "starts"), np.vstack(starts))
        settings = {"k": len(starts[0]), "levels": codes.max() + 1, "max_iter": MAX_ITER}
        return in_r("poLCA", POLCA.format(folder=Path(folder).as_posix(), tol=TOL, **settings))


def race(name, table, n_classes, n_init):
    model = seglab.LatentClass(n_classes, n_init=n_init, tol=TOL)
    starts = starting_probabilities(model, table)
    seconds, _ = timed(lambda: model.fit(table), budget=0.5)
    codes = np.column_stack([column.factorize(sort=True)[0] for _, column in table.items()])
    peers = {}
    for peer, fit in {"StepMix": stepmix, "poLCA": polca}.items():
        if found := fit(codes, starts):
            peers[peer], log_likelihood = found
            assert model.log_likelihood_ >= log_likelihood - 1e-4, (peer, log_likelihood)
    work = f"Latent classes, {name}, k={n_classes}, {n_init} given starts"
    return Result(work, seconds, peers)


def run():
    # Plain EM needs a few dozen steps on distinct classes, and hundreds on overlapping ones.
    for kind, likeness in {"overlapping": 4, "distinct": 0.7}.items():
        yield race(f"20,000 × 12, {kind}", survey(20_000, 12, likeness=likeness), 5, 3)
