"""What the participants say together about mean RT, the race model and the study's factors.

Times are in the input's unit, and intervals are central 95% ones.
"""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from sftlab.analysis.records.estimate import Capacity, Estimate
from sftlab.analysis.remarks import Remark
from sftlab.core.cells import Cell
from sftlab.core.classical.anova import FTest
from sftlab.core.keys import Key
from sftlab.core.sequence import Cost

MIN_PARTICIPANTS = 3
"""Fewer say next to nothing about the variation between people."""

CREDIBLE = 0.95

Outcome = Literal["rt", "accuracy"]
Term = tuple[str, ...]
"""A factor or covariate, or those of an interaction."""


class _Record(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")


class Subgroup(_Record, frozen=True):
    """The participants at one level of a between-participant factor; by default everyone."""

    factor: str = ""
    level: str = ""


class TermTest(_Record):
    """The degrees of freedom allow for unequal spreads, of groups and of repeated levels.

    `participants` is how many were tested, where a group's terms can differ in that.
    """

    term: Term
    test: FTest
    participants: int | None = None
    adjusted_for: list[str] = []


class Anova(_Record):
    """`others` are terms tested the other way: plain if the main test is adjusted, and adjusted if plain."""

    participants: int = 1
    terms: list[TermTest] = []
    others: list[TermTest] = []
    own_spreads: bool = False
    remarks: list[Remark] = []


class Comparison(_Record):
    """Cell `first` less cell `second`, with a p that has Holm's correction."""

    first: Cell
    second: Cell
    difference: float
    t: float
    df: float
    p_value: float


class Means(_Record):
    """The tests of mean correct RT or of accuracy, for one participant or for a condition's group."""

    anova: Anova | None = None
    comparisons: list[Comparison] = []


class SubgroupMeans(_Record):
    """The planned comparisons among the people at one level. They have no analysis of variance of their
    own."""

    condition: str
    subgroup: Subgroup
    means: dict[Outcome, Means]


class _Own(_Record):
    subject: str
    condition: str

    @property
    def key(self) -> Key:
        return Key(self.subject, self.condition)


class AccuracyCapacity(_Own):
    """The share of trials with both targets that were `missed`, and that which independence `predicted`.

    `guesses` is None if no trials measure them. Unlimited channels could give a coefficient as low as
    `allowance`.
    """

    missed: float
    predicted: float
    guesses: float | None
    coefficient: Estimate
    allowance: float
    verdict: Capacity


class NoisyRace(_Record):
    """Otto and Mamassian's race. Its means, SDs and noise are rates per second."""

    parameters: dict[str, Estimate]
    g_squared: float
    df: int
    p_value: float
    fits: bool


class RaceParticipant(_Own):
    """`excess` is F of the redundant targets less Miller's bound at each of the early quantiles.

    `errors` are its standard errors, then that of its mean. `area` is the area above the bound at all times.
    The gains are over the faster single target: as observed, and as an independent race predicts. They
    compare the fastest `gain_share` of each cell's trials. `repeats` is the same for the trials that have the
    targets of the one before.
    """

    excess: list[float]
    errors: list[float]
    area: float
    mean_rt: float
    gain: float
    gain_error: float
    raab_gain: float
    gain_share: float = 1
    guesses: bool
    repeats: RaceParticipant | None = None
    switch_cost: Cost | None = None
    noisy_race: NoisyRace | None = None


class RaceGroup(_Record):
    """The permutation test, with a t and a p for each early quantile, and the means over participants.

    `p_corrected` allows for a condition's other asynchronies. With a Bayesian model, `probability` is that of
    a violation in the population, and `excess` is at the quantile where it is clearest. `repeats` is the test
    of the trials that have the targets of the one before.
    """

    condition: str
    subgroup: Subgroup
    participants: int
    t: list[float]
    p_values: list[float]
    least_p: float
    p_corrected: float = 1.0
    probability: float | None = None
    excess: Estimate | None = None
    area: float
    gain: float
    raab_gain: float
    repeats: RaceGroup | None = None
    remarks: list[Remark] = []

    @property
    def tmax(self) -> float:
        return max(self.t)

    @property
    def p_value(self) -> float:
        return min(self.p_values)

    def is_violated(self, alpha: float) -> bool:
        return self.p_corrected < alpha


class Average(_Record):
    """The population's mean of a `measure`, on its own scale. That of a capacity has a `verdict`."""

    measure: str
    condition: str
    subgroup: Subgroup
    participants: int
    estimate: Estimate
    verdict: Capacity | None = None


class Effect(_Record):
    """`levels` has, for each factor, a level and the one subtracted, or "" for the mean of all.

    `participants` and `adjusted_for` are as in `TermTest`.
    """

    term: Term
    levels: list[tuple[str, str]]
    estimate: Estimate
    positive: float
    participants: int | None = None
    adjusted_for: list[str] = []


class Marginal(_Record):
    """The population's mean at these levels or this covariate's value, averaged over everything else."""

    levels: dict[str, str] = {}
    covariate: tuple[str, float] | None = None
    estimate: Estimate


class GroupModel(_Record):
    """One `measure` over the factors and covariates, in these `conditions`.

    `evidence` has, for each term, the highest level at which its effects' joint intervals exclude zero.
    Effects are on the measure's own scale, such as log capacity, and so are `values`; `marginals` are not,
    nor are the `means` at each level of one factor. `others` and `other_evidence` are as `Anova.others`.
    `smallness` has, for each term, the probability that all its effects lie within `region` of zero.
    """

    measure: str
    conditions: list[str]
    participants: int
    values: list[tuple[Key, float]]
    effects: list[Effect] = []
    evidence: list[tuple[Term, float]] = []
    others: list[Effect] = []
    other_evidence: list[tuple[Term, float]] = []
    region: float | None = None
    smallness: list[tuple[Term, float]] = []
    own_spreads: bool = False
    marginals: list[Marginal] = []
    means: list[Marginal] = []
    anova: Anova | None = None
    remarks: list[Remark] = []

    @property
    def clear(self) -> list[Term]:
        return [term for term, level in self.evidence if level >= CREDIBLE]

    @property
    def small(self) -> list[Term]:
        return [term for term, chance in self.smallness if chance >= CREDIBLE and term not in self.clear]


class Study(_Record):
    """It may be empty in a stored result, until a participant table is added."""

    means: dict[str, dict[Outcome, Means]] = {}
    subgroup_means: list[SubgroupMeans] = []
    race_participants: list[RaceParticipant] = []
    race: list[RaceGroup] = []
    accuracies: list[AccuracyCapacity] = []
    averages: list[Average] = []
    models: list[GroupModel] = []

    def race_of(self, condition: str, subgroup: Subgroup) -> RaceGroup | None:
        return next(
            (each for each in self.race if (each.condition, each.subgroup) == (condition, subgroup)), None
        )
