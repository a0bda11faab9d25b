"""The paper's Tables 5 to 8 beside ours."""

from dataclasses import replace

import numpy as np

from benchmarks.markdown import table
from benchmarks.paper.data import PREDICTED_LARGE, SIZES, TABLE_5, TABLE_6, TABLE_7, TABLE_8, dots, study
from sftlab.analysis.views.extremes import Extremes
from sftlab.analysis.views.extremes import extremes as extremes_of
from sftlab.report.exports.data_frames import participants


def _gap(ours: float, published: float) -> float:
    return 100 * abs(ours / published - 1)


def _table_5() -> str:
    rows, gaps = [], []
    for i, size in enumerate(SIZES):
        found = participants(study(1, size)).set_index("subject").loc[list(TABLE_5)]
        ours = found[["waic_model", "waic_full", "waic_null"]].to_numpy(float)
        published = np.array([each[i] for each in TABLE_5.values()])
        ours, published = (np.vstack([each, each.sum(axis=0)]) for each in (ours, published))
        for name, (own, full, null), (their_full, their_null) in zip(
            [*TABLE_5, "Group"], ours, published, strict=True
        ):
            rows.append([size, name, their_full, f"{own:.0f}", their_null, f"{full:.0f}", f"{null:.0f}"])
            gaps.append((_gap(own, their_full), _gap(full, their_full), _gap(null, their_null)))
    recipe, common, null = np.max(gaps, axis=0)
    header = [
        "Trials",
        "Data",
        "Full, paper",
        "Full, ours",
        "Null, paper",
        "Full, common bins",
        "Null, common bins",
    ]
    return f"""### Table 5: WAIC in Study 1

With the paper's recipe, in which each cell has its own shift and deciles (`waic_model`), the Full column is
within {recipe:.1f}% of the paper's. On common bins and a common shift (`waic_full`) it is up to
{common:.1f}% away, since a cell's own minimum and deciles are fitted to its sample at no charge in the WAIC.

**The Null column does not reproduce** (up to {null:.0f}% away). Our null shares its bins and shift with the
full model, and only the last two columns may be compared with each other. Model 1 is a true race.

{table(header, rows)}"""


def _table_7() -> str:
    found = participants(dots()).query("condition == 'OR'").set_index("subject").loc[list(TABLE_7)]
    ours, published = found[["waic_full", "waic_null"]].to_numpy(float), np.array([*TABLE_7.values()])
    ours, published = (np.vstack([each, each.sum(axis=0)]) for each in (ours, published))
    rows = [
        [name, theirs[0], f"{own[0]:.0f}", theirs[1], f"{own[1]:.0f}"]
        for name, own, theirs in zip([*TABLE_7, "Group"], ours, published, strict=True)
    ]
    full, null = _gap(ours, published).max(axis=0)
    ours_full, theirs_full = ((each[:-1, 0] < each[:-1, 1]).sum() for each in (ours, published))
    return f"""### Table 7: WAIC in the dots OR task

Full is within {full:.1f}% of the paper's and Null within {null:.1f}%. The full model wins for {ours_full} of
the {len(TABLE_7)} participants, against {theirs_full} in the paper. The gaps between Full and Null are
smaller than 1.5% of either, so this agreement does not mean that the gaps themselves reproduce.

{table(["Participant", "Full, paper", "Full, ours", "Null, paper", "Null, ours"], rows)}"""


def waic() -> str:
    return f"{_table_5()}\n\n{_table_7()}"


def _probabilities(found: Extremes | None) -> np.ndarray:
    """(D+, D-) by (our N, the N of one cell)."""
    assert found
    variants = (found, replace(found, trials=4 * found.trials))
    return np.array([[each.p_plus for each in variants], [each.p_minus for each in variants]])


def extremes() -> str:
    cases = [
        (
            f"{name}, {size}",
            published[i],
            _probabilities(extremes_of(study(2, size), name, "Study2")),
            PREDICTED_LARGE[name],
        )
        for name, published in TABLE_6.items()
        for i, size in enumerate(SIZES)
    ]
    simulated = len(cases)
    cases += [
        (f"Dots, {name}", published, _probabilities(extremes_of(dots(), name, "OR")), (True, False))
        for name, published in TABLE_8.items()
    ]
    rows = []
    for name, published, ours, large in cases:
        bold = ["**" * each for each in large]
        cells = ((published[i], *ours[i]) for i in range(2))
        rows.append([name, *(f"{bold[i]}{p:.3f}{bold[i]}" for i, three in enumerate(cells) for p in three)])
    published, ours, large = (np.array([case[i] for case in cases]) for i in (1, 2, 3))
    lowest = np.where(large, ours[..., 0], 1)
    error = np.abs(ours - published[..., None])[~large].mean(axis=0)
    header = ["Data", *(f"{d}, {who}" for d in ("D+", "D−") for who in ("paper", "ours", "N per cell"))]
    return f"""### Tables 6 and 8: the SIC's extremes

Bold entries are those that theory predicts to be large. Our lowest is {lowest[:simulated].min():.3f} in
Table 6 and {lowest[simulated:].min():.3f} in Table 8.

**The other entries do not reproduce**: they differ from the paper's by {error[0]:.2f} on average. The paper
does not give its formula. We use the null distribution's own N = 1 / Σ(1 / n). With the trials of one cell
as N, which is four times as many and overstates the evidence, the average difference is {error[1]:.2f}.

{table(header, rows)}"""


def convergence() -> str:
    results = {f"Study {number}, {size} trials": study(number, size) for number in (1, 2) for size in SIZES}
    rows = [
        [name, f"{found.max_rhat:.3f}", f"{found.min_ess_bulk:.0f}", found.divergences, found.attempts]
        for name, result in (results | {"Dots, both tasks": dots()}).items()
        if (found := result.diagnostics)
    ]
    return f"""### Convergence

The worst values over the model and, where there are capacity cells, both fits of the null comparison.

{table(["Data", "R-hat", "Bulk ESS", "Divergences", "Most attempts"], rows)}"""
