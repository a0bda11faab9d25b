"""When a result was made, from which trials and with which software."""

import hashlib
import platform
from datetime import UTC, datetime
from importlib.metadata import version

from pydantic import BaseModel

from sftlab.data.dataset import Dataset
from sftlab.models.stan import toolchain
from sftlab.version import __version__


class Provenance(BaseModel):
    """`input_sha256` is the hash of the cleaned trials; the dataset keeps those of the files."""

    created: datetime
    input_sha256: str
    versions: dict[str, str]

    @classmethod
    def of(cls, dataset: Dataset) -> Provenance:
        digest = hashlib.sha256(dataset.unit.encode())
        for key, cells in dataset.groups.items():
            for cell, sample in cells.items():
                digest.update(repr((tuple(key), cell, len(sample.rt))).encode())
                digest.update(sample.rt.tobytes() + sample.correct.tobytes() + sample.timeout.tobytes())
        versions = {"sftlab": __version__, "python": platform.python_version()}
        versions |= {name: version(name) for name in ("numpy", "scipy", "pandas")}
        return cls(created=datetime.now(UTC), input_sha256=digest.hexdigest(), versions=versions)

    def with_stan(self) -> Provenance:
        stan = {"cmdstanpy": version("cmdstanpy"), "cmdstan": toolchain.cmdstan_version()}
        return self.model_copy(update={"versions": self.versions | stan})
