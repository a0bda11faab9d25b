"""The choices that Houpt et al. (2016) leave open."""

from typing import Literal

from pydantic import Field

from sftlab.models.hazard.options import FitOptions


class PaperOptions(FitOptions):
    bins: int = Field(10, ge=4, le=50, description="Paper model and null comparison: the number of bins.")
    binning: Literal["cell", "common"] = Field(
        "cell", description="Paper model: quantile bins for each cell, or common to a participant's cells."
    )
    shift: Literal["cell", "common", "none"] = Field(
        "cell", description="Paper model: subtract each cell's fastest RT, the participant's, or nothing."
    )
