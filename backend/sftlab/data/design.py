"""The design file: how a lab's files become trials, and which trials are removed."""

import json
import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from sftlab.core.cells import Rule
from sftlab.core.tasks import Task
from sftlab.errors import InputError, Problem
from sftlab.validation import sentences

VERSION = 3
MAX_CHANNELS = 8
MAX_FACTORS = 4
ANY = "*"
FILE, FOLDER, SHEET = PLACES = ("(file)", "(folder)", "(sheet)")
"""Columns that every table has: the name of its file, of the file's folder, and of its sheet or variable."""

STACKED, VALUE = "(column)", "(value)"
"""The columns that `layout.stack` makes: the name of an RT's column, and the RT."""

RT, RESPONSE, EVENT = "(rt)", "(response)", "(event)"
"""Those that `layout.events` makes: a stimulus's RT and response, and what a row is if it is no stimulus."""

Unit = Literal["s", "ms"]
PER_SECOND: dict[Unit, float] = {"s": 1.0, "ms": 1000.0}

Level = Literal["high", "low", "absent", "weak distractor", "strong distractor", "remove"]
Outcome = Literal["correct", "error", "timeout", "remove"]
Operator = Literal["is", "is not", "contains", "<", "<=", ">", ">="]
Pick = Literal["first", "last"]
Onset = Literal["first onset", "second onset", "channel 1", "channel 2"]
Previous = Literal["modality", "repetition"]
TrimWithin = Literal["cell", "condition", "participant"]
Word = Annotated[str, Field(max_length=40)]
Milliseconds = Annotated[float, Field(gt=0)]


class _Part(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, str_max_length=2000, allow_inf_nan=False
    )


class Events(_Part):
    """A log in which a response has a row of its own, after that of its stimulus."""

    column: str = Field(description="The column that says what each row is.")
    responses: list[str] = Field(max_length=100, description="Its values on the rows of responses.")
    time: str = Field(description="The column of the clock's readings.")
    ignore: list[str] = Field(
        [], max_length=100, description="Its values on rows that are no stimulus either."
    )


class Layout(_Part):
    """Where the trials are in each file. What is left out is found from the file."""

    header_row: int | None = Field(None, ge=0, description="The row of column names; 0 if there is none.")
    names: list[str] = Field([], description="Names for the columns of files that have no header.")
    sheets: list[str] = Field([], description="The sheets, R objects or MATLAB variables to read.")
    encoding: str | None = Field(None, description="The encoding of text files, such as `cp1251`.")
    ragged_rows: Literal["remove"] | None = Field(None, description="Rows that have too many cells.")
    stack: list[str] = Field([], max_length=100, description="Columns that each hold one cell's RTs.")
    events: Events | None = None

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        if self.stack and self.events:
            raise ValueError("a file has either a column for each cell or a row for each event")
        return self

    @property
    def rt(self) -> str | None:
        """The column of RTs that it makes."""
        return VALUE if self.stack else RT if self.events else None

    @field_validator("encoding")
    @classmethod
    def _known(cls, name: str | None) -> str | None:
        try:
            "a".encode("utf-8" if name is None else name)
        except LookupError, ValueError:
            raise ValueError(f"'{name}' is not a known encoding, such as cp1251 or shift_jis") from None
        return name


class Text(_Part):
    """A piece of text for each row."""

    columns: list[str] = Field([], max_length=20, description="Columns, joined by `_` if there are several.")
    pattern: str | None = Field(
        None, max_length=200, description="A regular expression; its first group, or else its match, is kept."
    )
    fill: bool = Field(False, description="An empty value repeats the one above it in its file.")

    @field_validator("columns", mode="before")
    @classmethod
    def _listed(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value


class Label(Text):
    """The participant or the condition."""

    name: str | None = Field(None, description="The name that every row gets if there are no columns.")
    values: dict[str, str] = Field({}, description="New names for values; equal names are merged.")


class Channel(Text):
    values: dict[str, Level] = Field({}, description="The level that each value stands for.")
    other: Level | None = Field(None, description="The level of every value that is not listed.")


class Accuracy(Text):
    values: dict[str, Outcome] = Field({}, description="Codes besides 1/0, true/false and correct/error.")
    answer: str | None = Field(None, description="A column of right answers to compare the responses with.")


class Asynchrony(Text):
    """Channel 2's onset minus channel 1's."""

    values: dict[str, float] = Field({}, description="The asynchrony that each code stands for.")
    unit: Unit | None = Field(None, description="By default that of the RTs.")
    rt_from: Onset = Field("first onset", description="When the clock starts on a trial with both stimuli.")


class RowTest(_Part):
    """A condition on one column."""

    column: str
    operator: Operator = "is"
    values: list[str] = Field(min_length=1, description="Any of these; one number for a comparison.")

    @model_validator(mode="after")
    def _compares_with_a_number(self) -> Self:
        if self.operator[0] in "<>" and not re.fullmatch(r"-?\d*[.,]?\d+", " ".join(self.values)):
            raise ValueError(f"'{self.operator}' needs one number")
        return self

    def __str__(self) -> str:
        return f"{self.column} {self.operator} {' or '.join(value or 'empty' for value in self.values)}"


class Filter(_Part):
    """Remove the rows that pass every test, or keep only those."""

    action: Literal["remove", "keep"] = "remove"
    where: list[RowTest] = Field(min_length=1, max_length=20)
    reason: str | None = Field(None, description="The name under which removed rows are counted.")


class Practice(_Part):
    trials: int = Field(ge=1, description="How many trials to remove from the start.")
    per: list[str] = Field([FILE], description="A participant's count starts again at each value of these.")


class Timeouts(_Part):
    codes: list[RowTest] = Field(
        [], max_length=20, description="A row that passes any of these is a timeout."
    )
    deadline_ms: Milliseconds | None = Field(None, description="An RT this long or longer is a timeout.")
    action: Literal["censor", "remove"] = "censor"


class Cleaning(_Part):
    """What to remove, in the order in which it is done."""

    exclude_files: list[str] = []
    filters: list[Filter] = Field([], max_length=100)
    exclude_participants: list[str] = []
    duplicates: Literal["remove", "keep"] | None = Field(None, description="Rows that repeat another file's.")
    practice: Practice | None = None
    timeouts: Timeouts = Timeouts()
    missing_rt: Literal["timeout", "remove"] | None = Field(None, description="Trials that have no RT.")
    min_rt_ms: Milliseconds | None = None
    max_rt_ms: Milliseconds | None = None
    min_percentile: float | None = Field(None, ge=0, lt=50)
    max_percentile: float | None = Field(None, gt=50, le=100)
    max_sd: float | None = Field(None, gt=0, description="Standard deviations from the mean.")
    sd_of: Literal["all", "correct"] = Field(
        "all", description="The responses that the SD limit is worked out from and applied to."
    )
    slow_trials: Literal["censor", "remove"] = Field(
        "censor",
        description="What becomes of trials above the longest RT, the top percentile or the SD limit.",
    )
    trim_within: TrimWithin = "cell"
    min_accuracy: float | None = Field(None, ge=0, le=1, description="For a participant in a condition.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min_rt_ms and self.max_rt_ms and self.min_rt_ms >= self.max_rt_ms:
            raise ValueError("the shortest RT must be below the longest")
        return self


class Design(_Part):
    """A part that is left out is taken from the six-column layout."""

    version: Literal[1, 2, 3] = 3
    layout: Layout = Layout()
    participant: Label | None = None
    condition: Label | None = None
    session: Text | None = Field(
        None, description="By default a column named Session, or else each file. With no columns, only one."
    )
    rt: str | None = Field(None, description="The column of response times.")
    rt_start: str | None = Field(None, description="A column that is subtracted from `rt`.")
    rt_pick: Pick | None = Field(None, description="Which to take where a cell has a list of RTs.")
    unit: Unit | None = None
    accuracy: Accuracy | None = Field(None, description="With no columns, every response is correct.")
    channels: list[Channel] = Field([], max_length=MAX_CHANNELS)
    channel_names: list[Word] = Field(
        [], max_length=MAX_CHANNELS, description="What the lab calls its channels."
    )
    level_names: list[dict[Literal["high", "low"], Word]] = Field(
        [], max_length=MAX_CHANNELS, description="What it calls each channel's saliences."
    )
    soa: Asynchrony | None = Field(
        None, description="In the six-column layout, a column named SOA. With no columns there is none."
    )
    factors: dict[str, dict[str, str]] = Field(
        {},
        max_length=MAX_FACTORS,
        description="Each factor's level in each condition; by default its columns.",
    )
    share_singles: list[str] = Field(
        [], description="The factors over whose levels single-target trials are shared; `*` for all."
    )
    previous: Previous | None = Field(None, description="Split each condition by the trial before.")
    rules: dict[str, Rule | None] = Field(
        {}, description="Each condition's stopping rule; `*` for any other."
    )
    tasks: dict[str, Task | None] = Field(
        {}, description="Each condition's task, which implies its stopping rule; `*` for any other."
    )
    cleaning: Cleaning = Cleaning()

    @field_validator("version")
    @classmethod
    def _current(cls, version: int) -> int:
        """Each version has only added keys."""
        return VERSION

    @classmethod
    def load(cls, source: DesignSource) -> Design:
        """From a path, the bytes or text of a design file, or a dictionary."""
        if isinstance(source, Design):
            return source
        name = "design"
        try:
            if isinstance(source, PathLike) or (isinstance(source, str) and "{" not in source):
                name = Path(source).name
                source = Path(source).read_bytes()
            document = source if isinstance(source, Mapping) else json.loads(source)
        except OSError as error:
            raise InputError(
                [Problem(f"The design cannot be opened: {error.strerror}.", file=name)]
            ) from None
        except (ValueError, RecursionError) as error:
            cause = f"The design is not valid JSON: {getattr(error, 'msg', 'it is not text')}."
            raise InputError([Problem(cause, "", name, getattr(error, "lineno", None))]) from None
        version = document.get("version") if isinstance(document, Mapping) else None
        if isinstance(version, int) and version > VERSION:
            cause = f"The design has version {version}, and this sftlab reads up to version {VERSION}."
            raise InputError([Problem(cause, "Upgrade sftlab.", name)])
        try:
            return cls.model_validate(document)
        except ValidationError as error:
            raise InputError(Problem(cause, file=name) for cause in sentences(error.errors())) from None

    def document(self) -> dict[str, Any]:
        """The design with nothing that is a default, as it is saved."""
        return {"version": VERSION} | self.model_dump(mode="json", exclude={"version"}, exclude_defaults=True)

    def dumps(self) -> str:
        return json.dumps(self.document(), indent=2, ensure_ascii=False) + "\n"

    @property
    def columns(self) -> list[str]:
        """Every column that the design uses."""
        cleaning = self.cleaning
        texts = (self.participant, self.condition, self.session, self.soa, self.accuracy, *self.channels)
        tests = (*cleaning.timeouts.codes, *(test for each in cleaning.filters for test in each.where))
        names = [
            *(name for text in texts if text for name in text.columns),
            self.rt,
            self.rt_start,
            self.layout.events and EVENT,
            self.accuracy.answer if self.accuracy else None,
            *(test.column for test in tests),
            *(cleaning.practice.per if cleaning.practice else ()),
        ]
        return list(dict.fromkeys(name for name in names if name))


DesignSource = Design | Mapping[str, Any] | str | bytes | PathLike[str]
