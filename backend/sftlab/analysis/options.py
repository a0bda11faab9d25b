"""The settings of an analysis. The pages, REST, the command and Python all take them from here."""

from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationInfo, create_model, field_validator

from sftlab.core.cells import estimable
from sftlab.data.dataset import Dataset
from sftlab.errors import InputError
from sftlab.models.hazard.options import FitOptions
from sftlab.models.hazard.paper.options import PaperOptions
from sftlab.models.hazard.registry import DEFAULT, MODELS
from sftlab.models.process.registry import Accumulator

NO_MODEL = "none"


class _AnalysisOptions(BaseModel):
    model: Literal[*MODELS, NO_MODEL] = Field(  # type: ignore[valid-type]
        DEFAULT, description="The hazard model; none gives only the classical analyses."
    )
    accumulator: Accumulator = Field(
        "flexible",
        description="The channels of the process models. The verdict always comes from flexible ones; lba or "
        "wald ones are fitted and reported beside it.",
    )
    alpha: float = Field(0.05, gt=0, le=0.5, description="The level of the classical tests.")
    sic_alpha: float | None = Field(
        None,
        gt=0,
        le=0.5,
        description="The level of the SIC's D+ and D− tests, if it is not that of the others.",
    )
    sessions: Literal["adjust", "pool"] = Field(
        "adjust", description="Allow for practice and drift in speed, or pool the trials as they are."
    )
    null: bool = Field(
        False, description="Compare with the unlimited-capacity null model; the paper model always does."
    )
    sensitivity: bool = Field(
        False,
        description="Check whether the verdicts hold under other priors, cleaning and channel families.",
    )


_own = [model.options for model in MODELS.values() if model.options is not FitOptions]
_ModelOptions: Any = create_model("ModelOptions", __base__=(*dict.fromkeys(_own), FitOptions))


class Options(_ModelOptions, PaperOptions, _AnalysisOptions):
    """How to analyse trials: these options and those of every model. How to read them is in the design.

    The paper's also serve the comparison with the null model, whichever model is fitted.
    """

    @field_validator("sampler")
    @classmethod
    def _serves(cls, sampler: str, others: ValidationInfo) -> str:
        model = MODELS.get(others.data.get("model", NO_MODEL))
        if model and sampler not in model.samplers:
            raise ValueError(f"the {model.name} model cannot be fitted by the {sampler} sampler. Choose stan")
        if model and others.data.get("null") and sampler != "stan":
            raise ValueError("the comparison with the null model needs Stan. Choose stan, or leave it out")
        return sampler


def with_direct_sampler(options: Options) -> Options | None:
    """These options without what needs Stan. None if their model has no direct sampler."""
    if options.model == NO_MODEL or "direct" not in MODELS[options.model].samplers:
        return None
    return options.model_copy(update={"sampler": "direct", "null": False})


def require_room(dataset: Dataset, options: Options) -> None:
    """Refuse a study whose posterior would be too large to keep.

    This is quick enough to ask before queueing.
    """
    if options.model == NO_MODEL:
        return
    chosen = MODELS[options.model]
    cells = sum(len(estimable(own)) for own in dataset.with_slow.values())
    most = chosen.most_numbers // chosen.numbers_per_cell(options)
    if cells > most:
        raise InputError(
            f"This study has {cells:,} cells, and with these settings the limit for one fit is {most:,}. "
            "Analyse the conditions separately, or ask for fewer draws."
        )
