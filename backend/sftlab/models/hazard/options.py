"""The options that every model reads."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class FitOptions(BaseModel):
    """A model's own options are a subclass."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    seed: int = Field(1, ge=0, lt=2**31, description="The same data, settings and seed give the same result.")
    errors: Literal["omit", "censor"] = Field(
        "omit",
        description="Fit the correct responses and let the task say what errors mean (omit), or censor every "
        "error whatever the task.",
    )
    prior_scale: float = Field(1.0, ge=0.1, le=10, description="Multiplies the width of the priors.")
    sampler: Literal["stan", "direct"] = Field(
        "stan",
        description="How the posterior is drawn. The direct sampler is quicker and needs no compiler, but "
        "serves only the smooth model.",
    )
    chains: int = Field(4, ge=2, le=8, description="Markov chains.")
    draws: int | None = Field(
        None, ge=100, le=10_000, description="Draws in each chain, before any automatic extension."
    )

    def per_chain(self, usual_total: int) -> int:
        """The draws to keep in each chain."""
        return self.draws or usual_total // self.chains
