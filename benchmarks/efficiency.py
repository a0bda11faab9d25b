"""Effective draws per CPU second: the paper's model as sftlab samples it, against the plain baseline.

Run `python -m benchmarks.efficiency`. The data are those of the paper's Table 7: nine participants, three
cells and ten bins. The baseline is non-centred, with Stan's default chain length and adapt_delta 0.99.
"""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.markdown import table
from benchmarks.paper.data import dots_trials
from sftlab.data.load import read
from sftlab.models.hazard.paper import hierarchy
from sftlab.models.hazard.paper.bins import binned
from sftlab.models.hazard.paper.observer import Observer
from sftlab.models.hazard.paper.options import PaperOptions
from sftlab.models.stan import runner, toolchain
from sftlab.models.stan.diagnostics import rhat_and_ess
from sftlab.parallel import available_cores
from sftlab.progress import silent

BASELINE = str(Path(__file__).resolve().parent / "paper" / "baseline")
CORES = available_cores()
SETTINGS = PaperOptions(binning="common", shift="common")
COMPARED = ("log_hazard", "mu", "alpha", "sigma")


def _observers() -> list[Observer]:
    trials = dots_trials().query("Condition == 'OR' and Channel1 + Channel2 > 0")
    pooled = trials.assign(RT=trials["RT"] / 1000, **trials[["Channel1", "Channel2"]].clip(upper=1))
    groups = read(pooled, unit="s").groups
    return [Observer(SETTINGS.bins, [*binned(cells, SETTINGS).values()]) for cells in groups.values()]


def _timed(fit: Callable[[], runner.Run]) -> tuple[runner.Run, float]:
    """A fit and its CPU seconds, those of Python and of Stan's processes together."""
    before = sum(os.times()[:4])
    run = fit()
    return run, sum(os.times()[:4]) - before


def _ess(draws: np.ndarray) -> np.ndarray:
    return rhat_and_ess(draws.reshape(*draws.shape[:2], -1))[1]


def _agreement(name: str, ours: runner.Run, plain: runner.Run) -> list[str]:
    # sftlab's program puts the means of the hierarchy in front of the cells' values.
    reference = plain.draws[name]
    own = ours.draws[name][:, :, -reference.shape[2] :]
    sd = reference.std(axis=(0, 1)).ravel()
    gap = np.abs(own.mean(axis=(0, 1)) - reference.mean(axis=(0, 1))).ravel() / sd
    error = np.sqrt(1 / _ess(own) + 1 / _ess(reference))
    ratio = own.std(axis=(0, 1)).ravel() / sd
    return [name, f"{gap.max():.2f}", f"{(gap / error).max():.1f}", f"{ratio.min():.2f} to {ratio.max():.2f}"]


def main() -> None:
    observers = _observers()
    for program in ("paper", BASELINE):
        toolchain.executable(program)
    data = hierarchy.stan_data(observers, 1)
    plan = runner.Schedule(chains=4, warmup=1000, draws=1000, adapt_delta=0.99)

    def ours() -> runner.Run:
        return hierarchy.sample([observers], SETTINGS, CORES, silent, "")[0][0]

    ours()  # so that importing cmdstanpy is charged to neither
    fits = {
        "sftlab": _timed(ours),
        "plain baseline": _timed(
            lambda: runner.sample(BASELINE, data, plan, variables=COMPARED, seed=1, cores=CORES)
        ),
    }
    rows, rates = [], []
    for name, (run, seconds) in fits.items():
        ess, found = _ess(run.draws["log_hazard"]).min(), run.diagnostics
        rates.append(ess / seconds)
        rows.append(
            [
                name,
                f"{seconds:.1f}",
                f"{ess:.0f}",
                f"{rates[-1]:.1f}",
                f"{found.max_rhat:.3f}",
                found.divergences,
            ]
        )
    print(table(["Form", "CPU s", "Least bulk ESS of ln h", "ESS per CPU s", "R-hat", "Divergences"], rows))
    print(f"\nsftlab gives {rates[0] / rates[1]:.0f} times the baseline's ESS per CPU second.\n")
    header = ["Parameter", "Largest gap in means, in SDs", "In Monte Carlo SEs", "Ratio of SDs"]
    print(table(header, [_agreement(name, *(run for run, _ in fits.values())) for name in COMPARED]))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
