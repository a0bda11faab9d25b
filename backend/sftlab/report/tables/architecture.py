"""The tables on architecture. A builder gives None if nothing belongs in it."""

from sftlab.analysis.records.architecture import ArchitectureFinding
from sftlab.analysis.records.estimate import Estimate
from sftlab.analysis.views import extremes
from sftlab.core.architectures import CANDIDATES
from sftlab.core.keys import Key
from sftlab.report.tables.scope import Scope, is_papers, whose
from sftlab.report.tables.table import CRI, Table, estimates, numbers, text
from sftlab.report.text import guides, labels
from sftlab.report.text import notation as w
from sftlab.report.text.architecture import SOURCES, any_of


def _architectures(scope: Scope) -> tuple[list[Key], list[ArchitectureFinding]]:
    people = [found for found in scope.findings if found.architecture]
    return [found.key for found in people], [found.architecture for found in people if found.architecture]


def verdicts(scope: Scope) -> Table | None:
    keys, found = _architectures(scope)
    if not keys:
        return None
    columns = [
        text("Compatible", "compatible", (str(labels.architecture(each)) for each in found)),
        text(
            "Most probable" if scope.result.findings.rule else "Best supported",
            "architecture",
            (each.best and w.CANDIDATES[each.best] for each in found),
        ),
        text(
            "Selective influence",
            "selective_influence",
            (w.INFLUENCE[each.selective_influence] for each in found),
        ),
        *estimates("MIC (ms)", "mic", (each.mic for each in found), scope.digits),
    ]
    if any(each.mic_positive is not None for each in found):
        columns.append(
            numbers("*P*(MIC > 0)", "mic_positive", (each.mic_positive for each in found), w.probability)
        )
    shares = [
        each.parallel_share if "mixture" in each.compatible or not each.models else None for each in found
    ]
    if any(shares):
        columns += estimates("Parallel share", "parallel_share", shares)
    if any(each.mic_limit for each in found):
        columns.append(
            numbers("MIC cut at (ms)", "mic_limit", (each.mic_limit for each in found), scope.digits)
        )
    note = f"MIC = mean interaction contrast (posterior median). {CRI}"
    note += " None is named where selective influence is violated." * any(
        each.selective_influence == "violated" for each in found
    )
    return Table("Architecture of Each Participant", columns, note, keys)


def support(scope: Scope) -> Table | None:
    keys, found = _architectures(scope)
    columns = [
        numbers(
            w.capital(w.CANDIDATES[name].split("-parallel ")[-1]),
            name,
            (each.weights.get(name) for each in found),
            w.probability,
        )
        for name in CANDIDATES
        if name != "mixture" or scope.result.findings.rule
    ]
    title, note = "Relative Support for Each Architecture", "Each row sums to 1."
    if rule := scope.result.findings.rule:
        title = "Posterior Probability of Each Architecture"
        note += f" One is named at {w.share(rule.named)} or more, unless the data speak against its model."
    return Table(title, columns, note, keys) if keys else None


def evidence(scope: Scope) -> Table | None:
    rows = [(key, each) for key, found in zip(*_architectures(scope), strict=True) for each in found.evidence]
    columns = [
        text("Source", "source", (w.capital(SOURCES.get(each.source, each.source)) for _, each in rows)),
        text("Allows", "allows", (any_of(each.leaves) for _, each in rows)),
    ]
    keys = [key for key, _ in rows]
    return (
        Table("Sources of Evidence on Architecture", columns, "Each is taken alone.", keys) if rows else None
    )


def no_side(scope: Scope) -> Table | None:
    found = {key: each.no_side for key, each in zip(*_architectures(scope), strict=True) if each.no_side}
    sides, digits = list(found.values()), scope.digits
    columns = [
        text("Stopping rule", "stopping", (w.STOPPING.get(each.stopping or "") for each in sides)),
        *estimates("Interior 1", "interior_1", (each.interior[0] for each in sides), digits),
        *estimates("Interior 2", "interior_2", (each.interior[1] for each in sides), digits),
        *estimates("No target", "no_target", (each.redundant for each in sides), digits),
    ]
    note = (
        f"Mean RT (ms) less that of the exterior items, whose one target is of high salience. In "
        f"the interior items it is of low salience, and {' or '.join(scope.names.channels)} calls for “no”. "
        f"{CRI}"
    )
    return Table("The “No” Responses of a Conjunction Task", columns, note, list(found)) if found else None


def prevalence(scope: Scope) -> Table | None:
    rows = [(group, each) for group in scope.groups for each in group.prevalence]
    columns = [
        *whose([group for group, _ in rows]),
        text("Architecture", "architecture", (w.CANDIDATES[each.architecture] for _, each in rows)),
        *estimates("Share", "share", (each.share for _, each in rows)),
        numbers("Conclusive *n*", "conclusive", (each.conclusive for _, each in rows), 0),
    ]
    note = (
        "Share = the estimated proportion of the population. The last column counts the participants for "
        f"whom it is named. {CRI}"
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
