"""The tables that sum a study up: its groups, its participants, and whether their verdicts hold."""

from sftlab.analysis.records.estimate import Estimate
from sftlab.analysis.records.findings import Finding
from sftlab.analysis.result import Result
from sftlab.core.keys import Key
from sftlab.report.tables.scope import Scope, whose
from sftlab.report.tables.table import Table, TableColumn, estimates, numbers, text
from sftlab.report.text import labels, sensitivity
from sftlab.report.text import notation as w

_MEANINGS = {
    "*P*": "P = the posterior probability of the architecture.",
    "MIC (ms)": "MIC = mean interaction contrast.",
    "*C*": "C = average capacity; 1 is unlimited.",
    "*t*max": "tmax and p test Miller's bound.",
}


def _with_interval(
    header: str, name: str, values: list[Estimate | None], digits: w.Digits = 2
) -> TableColumn:
    median, limits = estimates(header, name, values, digits)
    written = [
        f"{a} {b}" if own else a for own, a, b in zip(values, median.written, limits.written, strict=True)
    ]
    return TableColumn(header, written, median.data | limits.data)


def _noted(title: str, columns: list[TableColumn], scope: Scope, keys: list[Key] | None = None) -> Table:
    shown = {each.header for each in Table(title, columns, spare=True).shown}
    note = [words for header, words in _MEANINGS.items() if header in shown]
    note += ["Brackets hold 95% credible intervals."] * bool(shown & {"MIC (ms)", "*C*"})
    note += ["The verdicts are those of the classical tests."] * (scope.result.posterior is None)
    return Table(title, columns, " ".join(note), keys or (), spare=True)


def _words(header: str, name: str, found: list[labels.Verdicts]) -> TableColumn:
    return text(header, name, ((label := getattr(own, name)) and label.word for own in found))


def has_groups(result: Result) -> bool:
    return any(each.architecture or each.capacity or each.mic for each in result.findings.groups)


def of_groups(scope: Scope) -> Table | None:
    found = [each for each in scope.groups if each.architecture or each.capacity or each.mic]
    said = list(map(labels.of_group, found))
    tests = [scope.result.study.race_of(each.condition, each.subgroup) for each in found]
    tests = [each if each and each.least_p < scope.levels.alpha else None for each in tests]
    columns = [
        *whose(found),
        numbers("*n*", "participants", (each.participants for each in found), 0),
        _words("Architecture", "architecture", said),
        numbers(
            "*P*",
            "probability",
            (scope.result.findings.rule and each.probability for each in found),
            w.probability,
        ),
        _with_interval(
            "MIC (ms)", "mic", [each.mic.mean if each.mic else None for each in found], scope.digits
        ),
        _words("Capacity", "capacity", said),
        _with_interval(
            "*C*", "capacity_summary", [each.capacity.mean if each.capacity else None for each in found]
        ),
        numbers("*t*max", "tmax", (each and each.tmax for each in tests)),
        numbers("*p*", "p_value", (each and each.p_corrected for each in tests), w.p_value),
    ]
    return _noted("Results for Each Group", columns, scope) if found else None


def of_participants(scope: Scope) -> Table | None:
    people, said = scope.findings, [labels.Verdicts.of(scope.result.answers[key]) for key in scope.keys]
    own = [each.architecture for each in people]
    chances = (each.weights.get(each.named) if each and each.named and each.models else None for each in own)
    columns = [
        _words("Architecture", "architecture", said),
        numbers("*P*", "probability", chances, w.probability),
        _with_interval(
            "MIC (ms)",
            "mic",
            [each.mic if each and not each.mic_limit else None for each in own],
            scope.digits,
        ),
        _words("Capacity", "capacity", said),
        _with_interval("*C*", "capacity_summary", [each.capacity_summary for each in people]),
        _words("Miller's bound", "miller", said),
    ]
    return _noted("Results for Each Participant", columns, scope, scope.keys) if any(map(any, said)) else None


def sensitivity_grid(scope: Scope) -> Table | None:
    result, keys = scope.result, set(scope.keys)
    rows = [
        row
        for row in sensitivity.rows(result)
        if (
            row.owner.key in keys
            if isinstance(row.owner, Finding)
            else row.owner.condition in scope.conditions
        )
    ]
    rows.sort(key=lambda row: (isinstance(row.owner, Finding), not row.changed_by))
    columns = [
        text("Whose", "subject", (row.whose for row in rows)),
        text("Condition", "condition", (row.owner.condition for row in rows)),
        text("Question", "question", (labels.TITLES[row.question] for row in rows)),
        text(
            "Verdict",
            "verdict",
            (labels.label(row.question, row.answer).word if row.answer else None for row in rows),
        ),
        *(
            text(
                w.capital(sensitivity.choice_words(choice, result)),
                choice,
                (sensitivity.outcome(row, choice) for row in rows),
            )
            for choice in sensitivity.CHOICES
        ),
    ]
    note = (
        "Each cell says that the verdict holds, or what it becomes. A dash marks a choice that does not "
        "apply, or channels that do not fit."
    )
    return Table("Verdicts Under Other Choices", columns, note, spare=True) if rows else None
