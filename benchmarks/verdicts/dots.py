"""The default model on the paper's own data: convergence, capacity verdicts and held-out prediction."""

from collections import Counter

import numpy as np
import pandas as pd

from benchmarks.markdown import table
from benchmarks.paper.data import SHARED
from sftlab.analysis.options import Options
from sftlab.analysis.pipeline import analyze
from sftlab.analysis.result import Result
from sftlab.data.load import read

_DOTS = {"tasks": {"OR": "detection"}}


def _log_density(result: Result, held_out: pd.DataFrame) -> np.ndarray:
    """Each correct held-out trial's log posterior predictive density, per ms."""
    found = []
    for key, trials in held_out[held_out["Correct"] == 1].groupby(["Subject", "Condition"]):
        posterior = result.distributions(*key)
        for cell, rows in trials.groupby(["Channel1", "Channel2"]):
            with np.errstate(divide="ignore"):
                found.append(np.log(posterior[cell].density(rows["RT"].to_numpy()).mean(axis=0)))
    return np.concatenate(found)


def section(scale: float, seed: int) -> str:
    files = [SHARED / "dots" / "dots.csv", *sorted((SHARED / "paper-studies").glob("*.csv"))]
    results = [
        analyze(
            read(file, unit="ms" if file == files[0] else "s", design=_DOTS if file == files[0] else None),
            Options(),
        )
        for file in files
    ]
    rows = [
        [file.name, f"{d.max_rhat:.4f}", f"{d.min_ess_bulk:.0f}", d.divergences]
        for file, d in zip(files, (result.diagnostics for result in results), strict=True)
    ]
    task = [finding for finding in results[0].findings.participants if finding.condition == "OR"]
    capacity = Counter(finding.capacity.verdict for finding in task)
    best = Counter(finding.architecture.best or "none" for finding in task)

    frame = pd.read_csv(files[0])
    held = np.random.default_rng(seed).random(len(frame)) < 0.2
    training = read(frame[~held], unit="ms")
    smooth, paper = (
        _log_density(analyze(training, Options(model=m)), frame[held]) for m in ("smooth", "paper")
    )
    possible = np.isfinite(paper)
    gain = (smooth - paper)[possible]
    return f"""## The default model on the paper's data

{table(["File", "Largest R-hat", "Smallest bulk ESS", "Divergences"], rows)}

In the detection task of dots (Eidels et al., 2015) the capacity verdicts are {_counts(capacity)}, and the
most probable architectures are {_counts(best)}.

With a random fifth of dots held out, the smooth model's log predictive density is higher than the paper
model's by {gain.mean():.3f} a trial (SE {gain.std() / len(gain) ** 0.5:.3f}) over {len(gain):,} trials.
That leaves out {(~possible).sum()} trials to which the paper's model gives no density, being faster than its
shift; the smooth model gives none to {(~np.isfinite(smooth)).sum()}."""


def _counts(counter: Counter) -> str:
    return ", ".join(f"{count} `{name}`" for name, count in counter.most_common())
