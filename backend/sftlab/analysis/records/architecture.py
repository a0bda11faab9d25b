"""What is found about architecture, and the rule by which it is named. Times are in the input's unit."""

from typing import Literal

import numpy as np
from pydantic import BaseModel, PrivateAttr
from scipy.special import softmax

from sftlab.analysis.records.estimate import Estimate
from sftlab.analysis.remarks import Remark
from sftlab.core.architectures import CANDIDATES, Candidate, Stopping
from sftlab.core.cells import Array
from sftlab.models.process.registry import Accumulator

Influence = Literal["supported", "not_contradicted", "violated"]
Remedy = Literal["stronger_salience", "more_trials", "task"]


class NamingRule(BaseModel, frozen=True):
    """Every threshold of the verdicts on architecture. A result stores it, and its Method is made from it."""

    named: float = 0.8
    """The posterior probability at which an architecture, or a stopping rule, is named."""

    kept: float = 0.95
    """Otherwise the most probable candidates are compatible, until together they have this probability."""

    coactive_prior: float = 0.7
    mixture_prior: float = 0.7
    """The prior weight of such a model, where a serial or a parallel one has 1."""

    most_trials: int = 800
    """No model is exact, and with more trials than this in a cell its small faults would decide."""

    other_cells: float = 200
    """The most that the cells with fewer than two targets can multiply the odds of the best model by."""

    own_odds: float = 20
    """The Bayes factor over parallel processing that coactivity needs from the double targets alone."""

    least_dip: float = 0.005
    """From the double targets alone, coactivity is named only if its fitted SIC goes this far below zero."""

    clear: float = 0.99
    """The level at which the SIC, the MIC or some of the cells clearly speak against the best model."""

    misfit_level: float = 0.001
    misfit_per_trial: float = 0.06
    """A model does not fit if its G² is significant, and is above chance by this much for each trial."""

    reversal_sds: float = 3.2
    support_sds: float = 2.5
    """Selective influence is violated if a cell that should be faster is slower by the first number of
    standard errors, and supported if each is faster, somewhere, by the second."""

    group_named: float = 0.95
    most_people: int = 16
    """People share the priors, and so any bias of them. A larger group counts as this many."""

    outliers: float = 0.05
    """The share of a like group's people who may be unlike the rest, or misjudged. A group is mixed only if
    more than this share are named as a second architecture."""

    def fits(self, g_squared: float, df: float, p_value: float, trials: float) -> bool:
        return bool(g_squared - df < self.misfit_per_trial * trials or p_value > self.misfit_level)

    def prior(self, architecture: Candidate) -> float:
        return {"coactive": self.coactive_prior, "mixture": self.mixture_prior}.get(architecture, 1)


RULE = NamingRule()


class ModelFit(BaseModel):
    """One process model. `df` is the `g_squared` that chance gives, and `probability` is within its family.

    The best model of each kind has `parameters`, each as its median and 95% limits. Unless they were
    `sampled`, those are from the normal approximation of the posterior.
    """

    accumulator: Accumulator
    model: str
    architecture: Candidate
    log_evidence: float
    probability: float
    dic: float
    g_squared: float
    df: float
    p_value: float
    fits: bool
    parameters: dict[str, tuple[float, float, float]] = {}
    sampled: bool = False


class Prediction(BaseModel):
    """What a model predicts at `times`: the `sic`, and for a family's best model the shares of each cell's
    trials that have ended in a `correct` and in a `wrong` response."""

    accumulator: Accumulator
    model: str
    times: list[float]
    sic: list[float]
    correct: dict[str, list[float]] = {}
    wrong: dict[str, list[float]] = {}


class Ordering(BaseModel):
    """Whether cell `faster` (a label such as HH) really responds sooner than cell `slower`."""

    faster: str
    slower: str
    verdict: Influence


class Evidence(BaseModel):
    """What one `source` leaves open when it is taken alone."""

    source: str
    leaves: list[Candidate]


class ArchitectureVerdict(BaseModel):
    """`weights` are the candidates' probabilities, and `best` is the most probable.

    If there are `objections`, nothing `fits`: `best` is None and `compatible` is empty.
    """

    best: Candidate | None = None
    compatible: list[Candidate] = []
    weights: dict[Candidate, float] = {}
    fits: bool = True
    objections: list[Remark] = []
    evidence: list[Evidence] = []

    @property
    def named(self) -> Candidate | None:
        return self.compatible[0] if len(self.compatible) == 1 else None


class ProcessVerdict(ArchitectureVerdict):
    """One participant's, which needs no draws. There is none when selective influence is violated.

    `interplay` is coactivity that cannot be told from parallel channels that interact. The best model is
    `at_odds` if it stops at one target under an AND rule. `remedies` would help to settle the verdict.
    """

    selective_influence: Influence
    orderings: list[Ordering]
    stopping: Stopping | None = None
    interplay: bool = False
    at_odds: bool = False
    parallel_share: Estimate | None = None
    remedies: list[Remedy] = []
    models: list[ModelFit] = []
    predictions: list[Prediction] = []
    _modes: list[list[Array]] = PrivateAttr([])
    """Where its models' searches ended. It is not stored."""

    @property
    def likelihoods(self) -> Array | None:
        """Of `CANDIDATES`, summing to 1: each one's mean evidence, or with no models its weight."""
        if not self.weights or not (own := [each for each in self.models if each.accumulator == "flexible"]):
            return (
                np.array([self.weights.get(name, 0) for name in CANDIDATES])
                if self.best in self.weights
                else None
            )
        evidence, names = (
            softmax([each.log_evidence for each in own]),
            np.array([each.architecture for each in own]),
        )
        means = np.array([evidence[names == name].mean() for name in CANDIDATES])
        return np.asarray(means / means.sum())

    def leading(self, accumulator: Accumulator = "flexible") -> ModelFit | None:
        """The most probable model of the most probable architecture."""
        own = [each for each in self.models if each.accumulator == accumulator]

        def rank(model: ModelFit) -> tuple[float, float]:
            return sum(
                each.probability for each in own if each.architecture == model.architecture
            ), model.probability

        return max(own, key=rank, default=None)


class NoSide(BaseModel):
    """The "no" responses of a conjunction task, as differences in mean RT.

    `interior` is the interior item less the exterior one, when the first and when the second channel says
    "no". `redundant` is the item on which both do, less the two exterior ones.
    """

    interior: list[Estimate]
    redundant: Estimate | None = None
    stopping: Stopping | None = None


class ArchitectureFinding(ProcessVerdict):
    """The verdict, with what the hazard model says beside it.

    The MIC is that of correct responses. If it stops at a `mic_limit` it is another quantity, with no
    `mic_positive`.
    """

    mic: Estimate
    mic_positive: float | None
    mic_limit: float | None = None
    d_plus: Estimate
    d_minus: Estimate
    no_side: NoSide | None = None
