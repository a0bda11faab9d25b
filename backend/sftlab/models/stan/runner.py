"""Run NUTS through cmdstanpy, again and more carefully until it converges."""

import logging
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sftlab.core.cells import Array
from sftlab.errors import SftlabError
from sftlab.models.stan import toolchain
from sftlab.models.stan.diagnostics import MIN_ESS, Diagnostics, rhat_and_ess
from sftlab.progress import Progress, silent

if TYPE_CHECKING:
    from cmdstanpy import CmdStanModel

MAX_ATTEMPTS = 5

Derive = Callable[[Mapping[str, Any], dict[str, Array]], dict[str, Array]]
"""From a program's data and its draws to other draws, which Stan then need not write out as text."""


@dataclass(frozen=True)
class Schedule:
    """`draws` are kept in each chain, one from every `thin` iterations after `warmup`.

    A `whitened` model is close to a standard normal, so its warm-up only has to find a step size.
    """

    chains: int
    warmup: int
    draws: int
    thin: int = 1
    adapt_delta: float = 0.8
    whitened: bool = False
    max_depth: int = 10

    def after(self, failed: Diagnostics) -> Schedule:
        """Smaller steps if any diverged, and longer chains if they mixed too slowly."""
        if failed.attempts == 1 and not failed.divergences and (failed.min_ess_bulk or 0) >= MIN_ESS:
            # The largest of many R-hats passes its limit by chance, and a little more length cures that.
            return replace(self, thin=self.thin + 1)
        schedule = replace(self, max_depth=max(self.max_depth, 10))
        if failed.divergences:
            schedule = replace(
                schedule, adapt_delta=1 - (1 - schedule.adapt_delta) / 4, warmup=2 * schedule.warmup
            )
        if not failed.mixed:
            schedule = replace(schedule, thin=2 * schedule.thin, warmup=2 * self.warmup)
        return schedule


@dataclass(frozen=True)
class Run:
    """Each variable's draws, shape (chains, draws, ...), and how well they converged.

    `rhat` and `ess` are those of each parameter, in the shape of one draw.
    """

    draws: dict[str, Array]
    rhat: dict[str, Array]
    ess: dict[str, Array]
    diagnostics: Diagnostics


@cache
def _model(path: Path) -> CmdStanModel:
    from cmdstanpy import CmdStanModel

    # Its log repeats what the diagnostics report.
    logger = logging.getLogger("cmdstanpy")
    logger.addHandler(logging.NullHandler())
    logger.propagate = False
    return CmdStanModel(exe_file=path)


def _read(files: Sequence[str], names: Sequence[str], thin: int) -> tuple[dict[str, Array], int]:
    """Every `thin`-th draw of the variables, and the divergences among all iterations.

    cmdstanpy's own reader is far slower on wide output, and Stan's own thinning would hide divergences.
    """
    tables, divergences = [], 0
    for file in files:
        header, *rows = (line for line in Path(file).read_text().splitlines() if not line.startswith("#"))
        columns = [name.split(".") for name in header.split(",")]
        flag = columns.index(["divergent__"])
        divergences += sum(float(row.split(",", flag + 1)[flag]) > 0 for row in rows)
        wanted = [i for i, column in enumerate(columns) if column[0] in names]
        tables.append(np.loadtxt(rows[::thin], np.float32, delimiter=",", usecols=wanted))
    table = np.stack(tables)
    draws: dict[str, Array] = {}
    for name in names:
        places = [place for place, i in enumerate(wanted) if columns[i][0] == name]
        shape = tuple(map(int, columns[wanted[places[-1]]][1:]))
        # Stan writes its first index fastest.
        draws[name] = table[..., places].reshape(*table.shape[:2], *shape, order="F")
    return draws, divergences


def sample(
    program: str,
    data: Mapping[str, Any],
    schedule: Schedule,
    *,
    variables: Sequence[str],
    seed: int,
    cores: int,
    derive: Derive | None = None,
    progress: Progress = silent,
) -> Run:
    """One run. Convergence is judged on what is returned: `variables`, or what `derive` makes of them."""
    model = _model(toolchain.executable(program, progress))
    started = time.perf_counter()
    with tempfile.TemporaryDirectory(prefix="sftlab-") as folder:
        try:
            fit = model.sample(
                data,
                chains=schedule.chains,
                parallel_chains=min(cores, schedule.chains),
                seed=seed,
                inits=1.0,
                iter_warmup=schedule.warmup,
                iter_sampling=schedule.draws * schedule.thin,
                adapt_delta=schedule.adapt_delta,
                max_treedepth=schedule.max_depth,
                metric="unit_e" if schedule.whitened else "diag_e",
                sig_figs=6,
                refresh=schedule.warmup + schedule.draws * schedule.thin,
                output_dir=folder,
                show_progress=False,
            )
        except (RuntimeError, ValueError) as error:
            raise SftlabError(
                "Stan stopped before it had finished. Check free memory and disk space, and run it again. "
                + str(error).split("Command and output files")[0].strip()[:500]
            ) from error
        seconds = time.perf_counter() - started
        draws, divergences = _read(fit.csv_files, variables, schedule.thin)
    if derive:
        draws = derive(data, draws)
    rhat, ess = {}, {}
    for name, values in draws.items():
        judged = rhat_and_ess(values.reshape(*values.shape[:2], -1))
        rhat[name], ess[name] = (each.reshape(values.shape[2:]) for each in judged)
    diagnostics = Diagnostics(
        max_rhat=float(np.max([each.max() for each in rhat.values()])),
        min_ess_bulk=float(np.min([each.min() for each in ess.values()])),
        divergences=divergences,
        sampling_seconds=seconds,
        chains=schedule.chains,
        warmup=schedule.warmup,
        draws=schedule.draws,
    )
    return Run(draws, rhat, ess, diagnostics)


def sample_until_converged(
    program: str, data: Mapping[str, Any], schedule: Schedule, *, retry_cores: int = 1, **settings: Any
) -> Run:
    """The first run that converges, or the last of `MAX_ATTEMPTS`. `settings` are those of `sample`.

    A repeat may take `retry_cores`, since it tends to run when the other fits have finished.
    """
    seconds = 0.0
    for attempt in range(1, MAX_ATTEMPTS + 1):
        run = sample(program, data, schedule, **settings)
        seconds += run.diagnostics.sampling_seconds
        diagnostics = run.diagnostics.model_copy(update={"sampling_seconds": seconds, "attempts": attempt})
        if diagnostics.converged:
            break
        schedule = schedule.after(diagnostics)
        settings["cores"] = max(settings["cores"], retry_cores)
    return replace(run, diagnostics=diagnostics)


def each_until_converged(
    program: str,
    data: Sequence[Mapping[str, Any]],
    schedule: Schedule,
    *,
    variables: Sequence[str],
    seed: int,
    cores: int,
    progress: Callable[[float], None],
    derive: Derive | None = None,
) -> Iterator[Run]:
    """Independent fits side by side, each until it converges. `progress` is given the share finished."""
    seeds = np.random.default_rng(seed).integers(2**31, size=len(data))

    def run(i: int) -> Run:
        # The last fits take the cores that no other is waiting for.
        share = -(-cores // (len(data) - i // cores * cores))
        return sample_until_converged(
            program,
            data[i],
            schedule,
            variables=variables,
            seed=int(seeds[i]),
            cores=share,
            retry_cores=min(cores, 2),
            derive=derive,
        )

    progress(0)
    with ThreadPoolExecutor(cores) as pool:
        for count, finished in enumerate(pool.map(run, range(len(data))), 1):
            progress(count / len(data))
            yield finished
