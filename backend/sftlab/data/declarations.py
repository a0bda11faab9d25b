"""What can be said about trials without a design file."""

from typing import Literal, Self

from pydantic import BaseModel, Field, field_validator, model_validator

from sftlab.core.cells import Rule
from sftlab.core.tasks import Task, suits
from sftlab.data.design import MAX_CHANNELS, Previous, Unit, Word


class TableAnswers(BaseModel):
    """To the questions that a participant table can raise."""

    table_names: str | None = Field(
        None, max_length=200, description="The participant table's column of names, if two could be it."
    )
    table_groups: list[str] = Field(
        [], max_length=50, description="A column of the participant table whose numbers stand for groups."
    )
    table_is_right: bool = Field(
        False, description="What was queried in the participant table is right as it is."
    )


class Declarations(TableAnswers):
    unit: Unit | None = Field(None, description="The unit of the RTs, if it is not plain.")
    rule: Rule | None = Field(None, description="The stopping rule of conditions that have none.")
    task: Task | None = Field(
        None, description="The task of conditions that have none. It implies the stopping rule."
    )
    soa: Literal["asynchrony", "ignore"] | None = Field(
        None,
        description="Whether a column named SOA is the delay between the channels, if that is not plain.",
    )
    share_singles: bool = Field(False, description="Let every condition use the single-target trials of all.")
    previous: Previous | None = Field(
        None, description="Split by the previous trial's modality, or by whether the modality repeats."
    )

    channel_names: list[Word] = Field(
        [],
        max_length=MAX_CHANNELS,
        description="What the lab calls its channels, such as visual and auditory.",
    )

    @field_validator("unit", "rule", "task", "soa", "previous", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        return value.lower() if isinstance(value, str) else value

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.task and not suits(self.task, self.rule):
            raise ValueError(f"the {self.task} task does not have the stopping rule {self.rule}")
        return self
