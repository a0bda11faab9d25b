"""The classical tests and what they amount to, as records that do not depend on how they are shown."""

from functools import lru_cache
from math import isfinite
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict

from sftlab.analysis.records.architecture import Influence
from sftlab.analysis.records.estimate import Capacity
from sftlab.analysis.remarks import Remark
from sftlab.core.architectures import Architecture
from sftlab.core.cells import ORDERINGS, Cell, Rule, label
from sftlab.core.keys import Key
from sftlab.core.terms import Distractor

Z_NAMES = {
    "c_or": "cz_or",
    "c_and": "cz_and",
    "c_no": "cz_no",
    "c_stst": "cz_stst",
    "c_id": "cz_id",
    "resilience": "cz_resilience",
    "conflict_contrast": "cz_conflict",
}
"""The name in `classical.csv` of each functional's z."""

Way = Literal["faster", "slower"]
WAYS: tuple[Way, ...] = ("faster", "slower")


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_inf_nan="constants")


class Statistic(_Record):
    """Which test. A dominance test has its `pair` of cells, and a z its `function`.

    A z may be for one `salience` or kind of `distractor`, or be a `variant` of the main one. The variant
    `sft` is any test by the conventions of the R package, on which nothing here rests.
    """

    test: Literal["d_plus", "d_minus", "mic_anova", "mic_art", "faster", "slower", "z"]
    pair: tuple[Cell, Cell] | None = None
    function: str = ""
    salience: str = ""
    distractor: Distractor | None = None
    variant: Literal["weighted", "unweighted", "sft"] | None = None

    @classmethod
    def z(cls, function: str) -> Statistic:
        return cls(test="z", function=function)

    @property
    def is_main(self) -> bool:
        return not (self.salience or self.variant or self.test == "mic_art")

    @property
    def name(self) -> str:
        """As in `classical.csv`."""
        if self.pair:
            test = f"{label(self.pair[0])}_{self.test}_than_{label(self.pair[1])}".lower()
        else:
            test = Z_NAMES.get(self.function, self.test)
        parts = (test, self.salience, self.distractor, self.variant)
        return "_".join(filter(None, parts))


@lru_cache(1024)
def _shared(statistic: Statistic) -> Statistic:
    """One object for a test that thousands of participants have."""
    return statistic


D_PLUS, D_MINUS = Statistic(test="d_plus"), Statistic(test="d_minus")
MIC, MIC_ART = Statistic(test="mic_anova"), Statistic(test="mic_art")
Z_TESTS = [Statistic(test="z", function=function) for function in Z_NAMES]
MAIN = [
    *(D_PLUS, D_MINUS, MIC, MIC_ART),
    *(Statistic(test=way, pair=pair) for pair in ORDERINGS for way in WAYS),
    *Z_TESTS,
]


class Levels(_Record):
    """`sic` is the level of the D+ and D- tests, and `alpha` that of all others."""

    alpha: float
    sic: float

    @classmethod
    def of(cls, alpha: float, sic: float | None = None) -> Levels:
        return cls(alpha=alpha, sic=sic or alpha)


class TestResult(_Record):
    """The value is NaN where it could not be computed. That of the MIC is in the input's unit."""

    __test__ = False

    statistic: Annotated[Statistic, AfterValidator(_shared)]
    value: float
    p_value: float
    remarks: list[Remark] = []

    @property
    def is_judged(self) -> bool:
        """The ART test is not, as its false alarms can reach 99%."""
        return self.statistic.test != MIC_ART.test

    def is_significant(self, levels: Levels) -> bool:
        level = levels.sic if self.statistic.test in ("d_plus", "d_minus") else levels.alpha
        return self.is_judged and self.p_value < level


Tests = dict[Statistic, TestResult]


class ClassicalVerdict(_Record):
    """A part is None where the cells or the stopping rule are lacking.

    `compatible` is empty if selective influence is violated, or if no architecture fits. Capacity is
    `withheld` if it depends on which task it was.
    """

    selective_influence: Influence | None = None
    compatible: list[Architecture] = []
    capacity: Capacity | None = None
    withheld: bool = False


class ParticipantTests(_Record):
    """`capacities` has the coefficient to judge, or two if it is open which the task calls for."""

    subject: str
    condition: str
    rule: Rule | None
    capacities: list[str]
    results: list[TestResult]
    verdict: ClassicalVerdict

    @property
    def key(self) -> Key:
        return Key(self.subject, self.condition)

    @property
    def tests(self) -> Tests:
        return {each.statistic: each for each in self.results}


class GroupTest(_Record):
    """A one-sample t test. `below` and `above` count those whose own test is significant that way."""

    condition: str
    statistic: Statistic
    participants: int
    mean: float
    t: float
    p_value: float
    below: int
    above: int
    remarks: list[Remark] = []

    @property
    def df(self) -> int:
        return max(self.participants - 1, 0)


class Classical(_Record):
    """Everyone's tests, read at `levels`."""

    levels: Levels
    participants: list[ParticipantTests]
    groups: list[GroupTest]

    @property
    def statistics(self) -> set[Statistic]:
        return {each.statistic for own in self.participants for each in own.results}

    @property
    def tested(self) -> set[Statistic]:
        """Those that have a p value for someone."""
        return {each.statistic for own in self.participants for each in own.results if isfinite(each.p_value)}
