"""The tables of the process models. A builder gives None if nothing belongs in it."""

from collections.abc import Iterable

from sftlab.analysis.records.architecture import ModelFit
from sftlab.analysis.views.predictions import cell_fits
from sftlab.core.keys import Key
from sftlab.report.tables.scope import Scope
from sftlab.report.tables.table import CRI, Table, TableColumn, cell_column, numbers, text, yes_or_no
from sftlab.report.text import notation as w


def _models(scope: Scope) -> list[tuple[Key, ModelFit]]:
    """Family by family, the most probable first."""
    return [
        (found.key, model)
        for found in scope.findings
        if found.architecture
        for model in sorted(
            found.architecture.models, key=lambda m: (m.accumulator != "flexible", -m.probability)
        )
    ]


def _which(rows: Iterable[tuple[str, str]]) -> list[TableColumn]:
    families, names = map(list, zip(*rows, strict=True))
    return [
        TableColumn(
            "Channels", [w.FAMILIES[each] for each in families], {"accumulator": families}, numeric=False
        ),
        TableColumn("Model", list(map(w.model, names)), {"model": names}, numeric=False),
    ]


def models(scope: Scope) -> Table | None:
    if not (rows := _models(scope)):
        return None
    keys, found = map(list, zip(*rows, strict=True))
    columns = [
        *_which((each.accumulator, each.model) for each in found),
        numbers("Log evidence", "log_evidence", (each.log_evidence for each in found), 1),
        numbers("*P*", "probability", (each.probability for each in found), w.probability),
        numbers("DIC", "dic", (each.dic for each in found), 1),
        numbers("*G*²", "g_squared", (each.g_squared for each in found), 0),
        numbers("*df*", "df", (each.df for each in found), 0),
        numbers("*p*", "p_value", (each.p_value for each in found), w.p_value),
        yes_or_no("Fits", "fits", (each.fits for each in found)),
    ]
    note = (
        "Compare evidence, P and DIC only within a participant and a family of channels. G² measures the "
        "misfit, and is about df by chance. A model fits unless its misfit is both significant and large."
    )
    return Table("Evidence and Fit of Each Process Model", columns, note, keys)


def _three_digits(value: float) -> str:
    return w.number(value, 0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2 if abs(value) >= 1 else 3)


def parameters(scope: Scope) -> Table | None:
    rows = [(key, model, *each) for key, model in _models(scope) for each in model.parameters.items()]
    if not rows:
        return None
    keys, found, names, values = map(list, zip(*rows, strict=True))
    estimate, lower, upper = map(list, zip(*values, strict=True))
    scales = [scope.digits.scale if name.startswith(("median", "base_time")) else 1 for name in names]
    written = [
        [_three_digits(scale * each) for each in own] for own, scale in zip(values, scales, strict=True)
    ]
    limits = [f"[{a}, {b}]" for _, a, b in written]
    columns = [
        *_which((each.accumulator, each.model) for each in found),
        TableColumn(
            "Parameter", [name.replace("_", " ") for name in names], {"parameter": names}, numeric=False
        ),
        TableColumn("Estimate", [own[0] for own in written], {"estimate": estimate}),
        TableColumn("95% CrI", limits, {"lower": lower, "upper": upper}),
        text("Posterior", "posterior", ("sampled" if each.sampled else "normal" for each in found)),
    ]
    note = (
        f"The best model of each kind. Medians and base times are in ms; drifts and thresholds are "
        f"for time in seconds. A normal posterior is an approximation. {CRI}"
    )
    return Table("Parameters of the Process Models", columns, note, keys)


def predictions(scope: Scope) -> Table | None:
    rows = [(key, each) for key in scope.keys for each in cell_fits(scope.result, key)]
    if not rows:
        return None
    keys, found = map(list, zip(*rows, strict=True))
    columns = [
        *_which((each.by.accumulator, each.by.model) for each in found),
        cell_column(scope.names, (each.cell for each in found)),
    ]
    sides = {
        side: [each.summary(getattr(each, side)) for each in found] for side in ("observed", "predicted")
    }
    for side, own in sides.items():
        columns.append(
            numbers(f"{side.title()} median (ms)", f"median_{side}", (rt for rt, _ in own), scope.digits)
        )
    for side, own in sides.items():
        columns.append(
            numbers(f"{side.title()} correct", f"correct_{side}", (share for _, share in own), w.share)
        )
    note = (
        "The median correct RT, and the share of responses that are correct, leaving out the slowest few, "
        "which the models only count."
    )
    return Table("Predictions of the Best Process Model", columns, note, keys)
