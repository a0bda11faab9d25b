"""How the service is configured: by `SFTLAB_*` environment variables, and a few command options."""

from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

PREFIX = "SFTLAB_"


class Settings(BaseSettings):
    """docs/settings.md describes each field."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("sftlab"))
    database_url: str | None = Field(None, pattern=r"^(postgres(ql)?(\+psycopg)?|sqlite)://")
    broker_url: str | None = Field(None, pattern=r"^(redis|rediss|redis\+socket)://")
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    public_url: str | None = Field(None, pattern=r"^https?://[^/?#\s]+(/[^?#\s]*)?$")
    allowed_hosts: Annotated[list[str], NoDecode] = []
    trusted_proxies: str = "127.0.0.1"
    cores: int | None = Field(None, ge=1)
    jobs: int | None = Field(None, ge=1)
    job_seconds: float = Field(4 * 3600, gt=0)
    lease_seconds: float = Field(20, ge=2)
    draft_hours: float = Field(30 * 24, gt=0)
    cache_megabytes: int = Field(256, ge=0)
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _split(cls, hosts: str | list[str]) -> list[str]:
        return hosts.lower().replace(",", " ").split() if isinstance(hosts, str) else hosts

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().absolute()

    @property
    def address(self) -> str:
        """Where a browser finds the service, with no trailing slash."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return (self.public_url or f"http://{f'[{host}]' if ':' in host else host}:{self.port}").rstrip("/")

    @property
    def root_path(self) -> str:
        return urlsplit(self.address).path

    @property
    def sqlite_file(self) -> Path:
        return self.data_dir / "sftlab.db"

    def private_folder(self) -> Path:
        """The data folder, made readable by this user alone if it is new."""
        self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.data_dir

    def environment(self) -> dict[str, str]:
        """These settings as a child process would read them."""
        return {
            PREFIX + name.upper(): ",".join(value) if isinstance(value, list) else str(value)
            for name, value in self.model_dump(exclude_none=True).items()
        }
