"""What can be said about trials without a design file."""

from pydantic import BaseModel, Field, field_validator

from sftlab.core.cells import Rule
from sftlab.data.design import Unit


class Declarations(BaseModel):
    unit: Unit | None = Field(None, description="The unit of the RTs, if it is not plain.")
    rule: Rule | None = Field(None, description="The stopping rule of conditions that have none.")

    @field_validator("*", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        return value.lower() if isinstance(value, str) else value
