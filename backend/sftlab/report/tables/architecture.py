"""The tables on architecture. A builder gives None if nothing belongs in it."""

from sftlab.analysis.participant.verdicts.weighing import RULED_OUT
from sftlab.analysis.records.findings import ArchitectureFinding, Estimate
from sftlab.analysis.views import extremes
from sftlab.core.keys import Key
from sftlab.report.tables.scope import Scope, is_papers
from sftlab.report.tables.table import CRI, Table, estimates, numbers, text
from sftlab.report.text import guides, labels, rules
from sftlab.report.text import notation as w
from sftlab.report.text.architecture import SOURCES, STOPPING, any_of


def _architectures(scope: Scope) -> tuple[list[Key], list[ArchitectureFinding]]:
    people = [found for found in scope.findings if found.architecture]
    return [found.key for found in people], [found.architecture for found in people if found.architecture]


def verdicts(scope: Scope) -> Table | None:
    keys, found = _architectures(scope)
    if not keys:
        return None
    columns = [
        text("Compatible", "compatible", (str(labels.architecture(each)) for each in found)),
        text("Best supported", "architecture", (each.best and w.CANDIDATES[each.best] for each in found)),
        text(
            "Selective influence",
            "selective_influence",
            (w.INFLUENCE[each.selective_influence] for each in found),
        ),
        *estimates(f"MIC ({scope.unit})", "mic", (each.mic for each in found), scope.digits),
    ]
    if any(each.mic_positive is not None for each in found):
        columns.append(
            numbers("*P*(MIC > 0)", "mic_positive", (each.mic_positive for each in found), w.probability)
        )
    if any(each.parallel_share for each in found):
        columns += estimates("Parallel share", "parallel_share", (each.parallel_share for each in found))
    if any(each.mic_limit for each in found):
        columns.append(
            numbers(
                f"MIC cut at ({scope.unit})", "mic_limit", (each.mic_limit for each in found), scope.digits
            )
        )
    note = (
        "The result is inconclusive where several architectures are compatible. None is named where "
        f"selective influence is violated. MIC = mean interaction contrast (posterior median); {CRI}"
    )
    return Table("Architecture of Each Participant", columns, note, keys)


def support(scope: Scope) -> Table | None:
    keys, found = _architectures(scope)
    columns = [
        numbers(w.capital(title), name, (each.weights.get(name) for each in found), w.probability)  # type: ignore[call-overload]
        for name, title in w.ARCHITECTURES.items()
    ]
    factor = rules.FIRST_RULED_OUT if scope.result.findings.literal else RULED_OUT
    note = (
        f"Each row sums to 1. An architecture is ruled out when another has over {factor:g} times its "
        "support."
    )
    return Table("Relative Support for Each Architecture", columns, note, keys) if keys else None


def evidence(scope: Scope) -> Table | None:
    rows = [(key, each) for key, found in zip(*_architectures(scope), strict=True) for each in found.evidence]
    columns = [
        text("Source", "source", (w.capital(SOURCES[each.source]) for _, each in rows)),
        text("Allows", "allows", (any_of(each.leaves) for _, each in rows)),
    ]
    note = "Each source is taken alone. A sign or a bound is listed only where the data are clear about it."
    return (
        Table("Sources of Evidence on Architecture", columns, note, [key for key, _ in rows])
        if rows
        else None
    )


def no_side(scope: Scope) -> Table | None:
    found = {key: each.no_side for key, each in zip(*_architectures(scope), strict=True) if each.no_side}
    sides, digits = list(found.values()), scope.digits
    columns = [
        text("Stopping rule", "stopping", (STOPPING.get(each.stopping or "") for each in sides)),
        *estimates("Interior 1", "interior_1", (each.interior[0] for each in sides), digits),
        *estimates("Interior 2", "interior_2", (each.interior[1] for each in sides), digits),
        *estimates("No target", "no_target", (each.redundant for each in sides), digits),
    ]
    note = (
        f"Mean RT ({scope.unit}) less that of the exterior items, whose one target is of high salience. In "
        f"the interior items it is of low salience, and channel 1 or 2 calls for “no”. {CRI}"
    )
    return Table("The “No” Responses of a Conjunction Task", columns, note, list(found)) if found else None


def prevalence(scope: Scope) -> Table | None:
    rows = [(group.condition, each) for group in scope.groups for each in group.prevalence]
    columns = [
        text("Condition", "condition", (condition for condition, _ in rows)),
        text("Architecture", "architecture", (w.ARCHITECTURES[each.architecture] for _, each in rows)),
        *estimates("Share", "share", (each.share for _, each in rows)),
        numbers("Conclusive *n*", "conclusive", (each.conclusive for _, each in rows), 0),
    ]
    note = (
        "Share = the estimated proportion of the population. The last column counts the participants for "
        f"whom no other architecture is compatible. {CRI}"
    )
    return Table("Prevalence of Each Architecture", columns, note) if rows else None


def sic_extremes(scope: Scope) -> Table | None:
    found = {key: each for key in _architectures(scope)[0] if (each := extremes.extremes(scope.result, *key))}
    columns = []
    for name, sign in (("plus", "+"), ("minus", "−")):
        sizes = (Estimate.of(getattr(each, f"d_{name}")) for each in found.values())
        chances = (getattr(each, f"p_{name}") for each in found.values())
        columns += estimates(f"*D*{sign}", f"d_{name}", sizes, 3)
        if is_papers(scope.result):
            columns.append(numbers(f"*P*(*D*{sign} > null)", f"p_{name}", chances, w.probability))
    note = guides.EXTREMES + f" {guides.BEYOND_NULL}" * is_papers(scope.result)
    return Table("Posterior Extremes of the SIC", columns, note, list(found)) if found else None
