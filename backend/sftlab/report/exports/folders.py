"""The folder of a result, in which sftlab replaces what it wrote before and never a file of the user's."""

import hashlib
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from sftlab.errors import InputError
from sftlab.wording import listing

RECORD = ".sftlab.sha256"
"""The checksums of what was written, as `sha256sum` lists them."""

_FIRST_HEADER = b"subject,condition,architecture,compatible,selective_influence,capacity,"


def _line(file: Path) -> str:
    with file.open("rb") as opened:
        return f"{hashlib.file_digest(opened, 'sha256').hexdigest()}  {file.name}\n"


@dataclass(frozen=True)
class ResultFolder:
    """Every result has the files named in `always`, and may have those in `sometimes`."""

    path: Path
    always: list[str]
    sometimes: list[str]

    def _from_first_release(self) -> bool:
        """Release 1.0.0 kept no record, so its result is known by being whole."""
        if not all((self.path / name).is_file() for name in self.always):
            return False
        with (self.path / "participants.csv").open("rb") as table:
            return _FIRST_HEADER in table.readline(1000)

    def earlier(self) -> dict[Path, str]:
        """The files of an earlier result, with their lines of the record. Refuses any other in the way."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file. Name a folder for the result.")
        files = (self.path / name for name in dict.fromkeys((*self.always, *self.sometimes)))
        found = {file: _line(file) if file.is_file() else "" for file in files if file.exists()}
        if (record := self.path / RECORD).is_file():
            written = set(record.read_text("ascii", "replace").splitlines(keepends=True))
        else:
            written = set(found.values()) if self._from_first_release() else set()
        if others := [file.name for file, line in found.items() if not line or line not in written]:
            raise InputError(
                f"The folder {self.path.absolute()} holds {listing(others)}, which sftlab did not write or "
                "which you have changed. Nothing was written. Choose another folder, or move "
                f"{'them' if others[1:] else 'it'} away."
            )
        return found

    def replace(self, contents: Iterable[tuple[str, bytes]]) -> list[Path]:
        """The earlier result stays whole until every new file has been made."""
        earlier = self.earlier()
        self.path.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.path, prefix=".sftlab-") as staging:
            made = []
            for name, data in contents:
                made.append(Path(staging, name))
                made[-1].write_bytes(data)
            lines = "".join(map(_line, made))
            # Until the end the record has both results, so that an interrupted write can be repeated.
            (self.path / RECORD).write_bytes(("".join(earlier.values()) + lines).encode())
            for file in earlier:
                file.unlink()
            written = [file.replace(self.path / file.name) for file in made]
        (self.path / RECORD).write_bytes(lines.encode())
        return written
