"""The tables. Keys are random strings, so an address tells nothing about its neighbours."""

import secrets
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Literal

from sqlalchemy import (
    JSON,
    DateTime,
    Dialect,
    ForeignKey,
    MetaData,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

OWNER_ID = "owner"

State = Literal["queued", "running", "succeeded", "failed", "cancelled"]
ACTIVE: tuple[State, ...] = ("queued", "running")
CredentialKind = Literal["session", "token", "entry", "ended"]


def now() -> datetime:
    return datetime.now(UTC)


def new_id() -> str:
    return secrets.token_hex(8)


class Moment(TypeDecorator[datetime]):
    """A time stored as UTC with no zone, which SQLite and PostgreSQL compare alike."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


Id = Annotated[str, mapped_column(primary_key=True, default=new_id)]
Created = Annotated[datetime, mapped_column(default=now)]
UserId = Annotated[str, mapped_column(ForeignKey("users.id", ondelete="CASCADE"), index=True)]


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {str: Text, datetime: Moment, dict[str, Any]: JSON}


class User(Base):
    """A member of the lab. A removed one is not `active`, and keeps their analyses.

    `folded_name` is the name case-folded. `access_reset` is when someone else last cleared their password.
    """

    __tablename__ = "users"

    id: Mapped[Id]
    username: Mapped[str] = mapped_column(unique=True)
    folded_name: Mapped[str] = mapped_column(unique=True, index=True, server_default="")
    password_hash: Mapped[str | None]
    access_reset: Mapped[datetime | None]
    is_owner: Mapped[bool] = mapped_column(default=False)
    active: Mapped[bool] = mapped_column(default=True)
    created: Mapped[Created]

    @property
    def has_password(self) -> bool:
        return self.password_hash is not None


class Credential(Base):
    """A browser session, an API token or a one-time entry link. Only the secret's hash is kept.

    One that a reset has `ended` opens nothing, and is kept for a while so that its holder can be told why.
    """

    __tablename__ = "credentials"

    id: Mapped[Id]
    user_id: Mapped[UserId]
    kind: Mapped[CredentialKind] = mapped_column(Text)
    digest: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str] = mapped_column(default="")
    created: Mapped[Created]
    expires: Mapped[datetime | None]

    user: Mapped[User] = relationship(lazy="joined")


class SignInAttempt(Base):
    __tablename__ = "sign_in_attempts"

    id: Mapped[Id]
    username: Mapped[str] = mapped_column(index=True)
    address: Mapped[str] = mapped_column(index=True)
    created: Mapped[Created]


class Job(Base):
    """Queued work, and the truth about its state.

    `attempt` rises with each claim, and a worker may write only under the number it claimed. `losses`
    counts attempts that ended without an answer. `search_text` is the name and notes, case-folded.
    The lab's owner has `inherited` what a removed member had shared with the lab.
    """

    __tablename__ = "jobs"
    __table_args__ = (UniqueConstraint("owner_id", "idempotency_key"),)
    __mapper_args__: ClassVar[dict[str, Any]] = {"polymorphic_on": "kind"}  # type: ignore[misc]

    id: Mapped[Id]
    kind: Mapped[str]
    owner_id: Mapped[UserId]
    name: Mapped[str]
    notes: Mapped[str] = mapped_column(default="")
    search_text: Mapped[str] = mapped_column(default="")
    shared_with_lab: Mapped[bool] = mapped_column(default=False)
    inherited: Mapped[bool] = mapped_column(default=False, server_default=false())
    request: Mapped[dict[str, Any]]
    idempotency_key: Mapped[str | None]
    fingerprint: Mapped[str | None]
    state: Mapped[State] = mapped_column(Text, default="queued", index=True)
    stage: Mapped[str] = mapped_column(default="")
    progress: Mapped[float] = mapped_column(default=0.0)
    error: Mapped[str | None]
    has_early_result: Mapped[bool] = mapped_column(default=False)
    has_provisional_result: Mapped[bool] = mapped_column(default=False, server_default=false())
    attempt: Mapped[int] = mapped_column(default=0)
    losses: Mapped[int] = mapped_column(default=0)
    lease: Mapped[datetime | None]
    created: Mapped[Created] = mapped_column(index=True)
    started: Mapped[datetime | None]
    finished: Mapped[datetime | None]

    owner: Mapped[User] = relationship(lazy="joined", innerjoin=True)


class AnalysisJob(Job):
    """`request` holds the `Options`. `revision` rises whenever the stored result is replaced.

    `as_pilot` has the conditions and groups that a study can be planned from, once the planner has looked.
    """

    __mapper_args__: ClassVar[dict[str, Any]] = {"polymorphic_identity": "analysis"}  # type: ignore[misc]

    participants: Mapped[int] = mapped_column(nullable=True)
    trials: Mapped[int] = mapped_column(nullable=True)
    revision: Mapped[int] = mapped_column(nullable=True, default=0, server_default="0")
    as_pilot: Mapped[dict[str, Any] | None]


class PlanJob(Job):
    """`request` holds the `PlanRequest`. The pilot's id and name outlive it, so the plan can say so."""

    __mapper_args__: ClassVar[dict[str, Any]] = {"polymorphic_identity": "plan"}  # type: ignore[misc]

    pilot_id: Mapped[str | None]
    pilot_name: Mapped[str | None]


class Chunk(Base):
    """Part of a job's input or result. They live here so that workers need no shared disk."""

    __tablename__ = "chunks"

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    data: Mapped[bytes]


class Share(Base):
    """A read-only link. `view` is the query string of the result page that it opens.

    It gives single `trials`, and the `names` of files and excluded participants, only if these are set.
    """

    __tablename__ = "shares"

    id: Mapped[Id]
    analysis_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), index=True)
    digest: Mapped[str] = mapped_column(unique=True)
    label: Mapped[str]
    view: Mapped[str]
    trials: Mapped[bool]
    names: Mapped[bool] = mapped_column(server_default=false())
    created: Mapped[Created]
    expires: Mapped[datetime | None]


class Draft(Base):
    """An import not yet confirmed. It is deleted, with its files, once it `expires`."""

    __tablename__ = "drafts"

    id: Mapped[Id]
    owner_id: Mapped[UserId]
    name: Mapped[str] = mapped_column(default="")
    state: Mapped[dict[str, Any]] = mapped_column(default=dict)
    created: Mapped[Created]
    expires: Mapped[datetime]


class DraftFile(Base):
    __tablename__ = "draft_files"

    draft_id: Mapped[str] = mapped_column(ForeignKey("drafts.id", ondelete="CASCADE"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    data: Mapped[bytes] = mapped_column(deferred=True)


class SavedDesign(Base):
    __tablename__ = "designs"

    id: Mapped[Id]
    owner_id: Mapped[UserId]
    name: Mapped[str]
    design: Mapped[dict[str, Any]]
    created: Mapped[Created]


class Worker(Base):
    """A worker's sign of life. `status` says what it is setting up, and `error` why that failed."""

    __tablename__ = "workers"

    id: Mapped[Id]
    host: Mapped[str]
    cores: Mapped[int]
    status: Mapped[str | None]
    error: Mapped[str | None]
    lease: Mapped[datetime]
