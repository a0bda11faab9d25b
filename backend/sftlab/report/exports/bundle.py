"""A whole result as one zip of open formats: what the service stores and what goes in a data repository."""

import hashlib
import io
import json
import zipfile
import zlib
from functools import partial

import pandas as pd
from pydantic import BaseModel, ConfigDict

from sftlab.analysis.options import Options
from sftlab.analysis.records.classical import Classical
from sftlab.analysis.records.findings import Findings
from sftlab.analysis.records.provenance import Provenance
from sftlab.analysis.records.study import Study
from sftlab.analysis.result import Result, observed_for
from sftlab.data.dataset import Dataset
from sftlab.errors import InputError
from sftlab.models.stan.diagnostics import Diagnostics
from sftlab.report.exports import bundles_1, bundles_2, data_frames, draws

FORMAT = "sftlab-bundle"
VERSION = 3
MAX_UNPACKED = 2 * 2**30

_MANIFEST = "manifest.json"
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    LookupError,
    ValueError,
    TypeError,
    RuntimeError,
)


class _Record(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    options: Options
    provenance: Provenance
    diagnostics: Diagnostics | None
    findings: Findings
    classical: Classical
    study: Study = Study()


def dumps(result: Result, title: str = "") -> bytes:
    """The same result always gives the same bytes. `title` is the analysis's name, if it may have one."""
    record = _Record(**{name: getattr(result, name) for name in _Record.model_fields})
    files = {"result.json": record.model_dump_json().encode()}
    files |= {f"data/{name}": data for name, data in result.dataset.to_files().items()}
    for name in data_frames.names(result):
        files[f"tables/{name}.parquet"] = data_frames.FURTHER[name](result).to_parquet(index=False)
    if result.posterior:
        files["draws.nc"] = draws.dumps(result.posterior)
    return _zipped(files, VERSION, title)


def _zipped(files: dict[str, bytes], version: int, title: str) -> bytes:
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in sorted(files.items())}
    manifest = {"format": FORMAT, "version": version, **({"name": title} if title else {}), "sha256": hashes}
    files = files | {_MANIFEST: json.dumps(manifest, indent=1).encode()}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in sorted(files.items()):
            # Draws are noise and Parquet is compressed already.
            method = zipfile.ZIP_DEFLATED if name.endswith(".json") else zipfile.ZIP_STORED
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return buffer.getvalue()


def _verified(data: bytes) -> tuple[int, dict[str, bytes]]:
    """The format's version, and the files."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
            raise InputError(f"This bundle unpacks to more than {MAX_UNPACKED // 2**30} GB, the limit.")
        manifest = json.loads(archive.read(_MANIFEST) if _MANIFEST in archive.namelist() else "{}")
        if "format" not in manifest or manifest["format"] != FORMAT:
            raise InputError("This zip is not an sftlab bundle: it has no sftlab manifest.")
        if manifest["version"] > VERSION:
            raise InputError(f"This bundle has format {manifest['version']}. Upgrade sftlab to open it.")
        files = {name: archive.read(name) for name in manifest["sha256"]}
    for name, content in files.items():
        if hashlib.sha256(content).hexdigest() != manifest["sha256"][name]:
            raise InputError(f"This bundle is damaged: {name} does not match its checksum. Export it again.")
    return manifest["version"], files


def title_of(data: bytes) -> str:
    """The analysis's name in a bundle that `loads` accepts; empty if it has none."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        title = json.loads(archive.read(_MANIFEST)).get("name")
    return "".join(filter(str.isprintable, title)).strip() if isinstance(title, str) else ""


def retitled(data: bytes, title: str) -> bytes:
    """The same files, byte for byte and in their own format, under this name."""
    if title == title_of(data):
        return data
    version, files = _verified(data)
    return _zipped(files, version, title)


def _under(folder: str, files: dict[str, bytes]) -> dict[str, bytes]:
    return {name.removeprefix(folder): data for name, data in files.items() if name.startswith(folder)}


def _table(files: dict[str, bytes], name: str) -> pd.DataFrame:
    return pd.read_parquet(io.BytesIO(files[f"tables/{name}.parquet"]))


def loads(data: bytes) -> Result:
    try:
        version, files = _verified(data)
        dataset, text = Dataset.from_files(_under("data/", files)), files["result.json"]
        if version == VERSION:
            record = _Record.model_validate_json(text)
        else:
            older = json.loads(text)
            older = bundles_1.upgraded(older, dataset, partial(_table, files)) if version == 1 else older
            record = _Record.model_validate(bundles_2.upgraded(older, dataset))
        return Result(
            dataset=dataset,
            comparison=_table(files, "comparison") if "tables/comparison.parquet" in files else None,
            posterior=draws.loads(files["draws.nc"]) if "draws.nc" in files else None,
            observer=bundles_2.OBSERVERS.get(record.provenance.versions.get("sftlab", ""), observed_for),
            **dict(record),
        )
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"This bundle is damaged, or is not a bundle: {error}. Export it again.") from error
