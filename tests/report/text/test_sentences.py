import pytest
from hypothesis import given
from hypothesis import strategies as st

from sftlab.analysis.records.architecture import ArchitectureFinding, Evidence
from sftlab.analysis.records.estimate import Estimate
from sftlab.report.text import labels
from sftlab.report.text import notation as w
from sftlab.report.text.architecture import of_participant


@pytest.mark.parametrize(
    ("value", "written"),
    [(0.0004, "< .001"), (0.001, ".001"), (0.0504, ".050"), (1, "> .999"), (float("nan"), "—")],
)
def test_p_values_are_in_apa_style_and_never_certain(value, written):
    assert w.p_value(value) == written


@given(st.floats(-1e6, 1e6), st.integers(0, 3))
def test_a_written_number_reads_back_to_its_rounding(value, digits):
    written = w.number(value, digits)
    read = float(written.replace("−", "-").replace(",", ""))
    assert read == pytest.approx(value, abs=0.5001 * 10**-digits)
    assert written.startswith("−") == (read < 0)


def finding(compatible, *, fits=True):
    size = Estimate(median=1, lower=0, upper=2)
    return ArchitectureFinding(
        selective_influence="supported" if compatible else "violated",
        orderings=[],
        best=compatible[0] if compatible else None,
        compatible=compatible,
        weights=dict.fromkeys(compatible, 0.5),
        fits=fits,
        evidence=[Evidence(source="sic", leaves=compatible if fits else [])],
        mic=size,
        mic_positive=1,
        d_plus=size,
        d_minus=size,
    )


def test_the_answer_leads_with_what_is_compatible():
    assert of_participant(finding(["coactive"]), "ms").answer == "The architecture is coactive."
    several = of_participant(finding(["coactive", "parallel_or"]), "ms")
    assert (
        several.answer == "The architecture is inconclusive: coactive and parallel OR remain compatible. "
        "Processing is not serial."
    )
    assert ".50 for coactive and .50 for parallel OR" in several.evidence
    assert "P(MIC > 0) > .99" in several.evidence


@pytest.mark.parametrize("found", [finding([]), finding(["coactive"], fits=False)])
def test_no_architecture_is_the_answer_without_selective_influence_or_fit(found):
    said = of_participant(found, "ms")
    assert not any(
        name in said.answer + said.label + str(labels.architecture(found))
        for name in w.ARCHITECTURES.values()
    )


@pytest.mark.parametrize(
    ("left", "words"),
    [
        (["parallel_and", "serial_and"], "Processing is exhaustive, but serial or parallel is open."),
        (["serial_and", "serial_or"], "Processing is serial, but the stopping rule is open."),
        (["serial_and", "coactive"], "Processing is not parallel."),
        (["parallel_or", "mixture"], "Processing is not coactive."),
        (["serial_or", "parallel_and", "coactive"], "remain compatible."),
    ],
)
def test_a_partial_answer_says_what_the_remaining_have_in_common(left, words):
    found = finding([left[0]]).model_copy(update={"compatible": left})
    assert of_participant(found, "ms").answer.endswith(words)
