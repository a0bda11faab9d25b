"""Zip archives and compressed files, unpacked within the limits."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from sftlab.data import limits
from sftlab.data.readers.formats import ENDINGS
from sftlab.errors import InputError, Problem

DATA_SUFFIXES = {*ENDINGS, ".gz", ".bz2", ".xz", ".zip", ""}
_COMPRESSED: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh9": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_WORKBOOK = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_DEPTH = 3


def is_clutter(name: str) -> bool:
    """Files that an operating system or Excel leaves beside the data."""
    return any(
        part.startswith((".", "~$", "__MACOSX")) and part != ".." for part in PurePosixPath(name).parts
    )


def is_data(name: str) -> bool:
    path = PurePosixPath(name.lower())
    is_prose = path.stem in ("readme", "license", "licence")
    return not is_prose and (path.suffix in DATA_SUFFIXES or path.suffix[1:].isdigit())


@dataclass
class Unpacker:
    """Counts files and bytes over a whole upload."""

    files: int = 0
    size: int = 0
    skipped: list[str] = field(default_factory=list)

    def open(self, name: str, data: bytes, depth: int = 0) -> Iterator[tuple[str, bytes]]:
        """The data files in an upload, which may be just itself."""
        if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            archive = zipfile.ZipFile(io.BytesIO(data))
            self._count(0, sum(member.file_size for member in archive.infolist()))
            if not _WORKBOOK & set(archive.namelist()):
                yield from self._members(archive, depth)
                return
        elif unpack := next(
            (unpack for magic, unpack in _COMPRESSED.items() if data.startswith(magic)), None
        ):
            stream = unpack(io.BytesIO(data))
            # Measured first, so that a file past the limit is refused without being held in memory.
            while block := stream.read(1 << 24):
                self._count(0, len(block))
            data = unpack(io.BytesIO(data)).read()
        self._count(1, 0)
        yield name, data

    def _members(self, archive: zipfile.ZipFile, depth: int) -> Iterator[tuple[str, bytes]]:
        limits.require(depth + 1, _DEPTH, "archives inside one another")
        members = [m for m in archive.infolist() if not m.is_dir() and not is_clutter(m.filename)]
        self.skipped += [member.filename for member in members if not is_data(member.filename)]
        members = [member for member in members if is_data(member.filename)]
        limits.require(self.files + len(members), limits.FILES, "files")
        if any(member.flag_bits & 1 for member in members):
            raise InputError([Problem("The archive has a password.", "Make it again without one.")])
        if not members:
            raise InputError([Problem("The archive holds no data files.", "Check that it is the right one.")])
        for member in members:
            yield from self.open(member.filename.replace("\\", "/"), archive.read(member), depth + 1)

    def _count(self, files: int, size: int) -> None:
        self.files += files
        self.size += size
        limits.require(self.files, limits.FILES, "files")
        limits.require(self.size, limits.UNPACKED_BYTES, "unpacked")
