"""Zip archives and compressed files, unpacked within the limits."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from sftlab.data import limits
from sftlab.data.readers import compression, endings
from sftlab.data.readers.formats import is_binary
from sftlab.errors import InputError, Problem

_WORKBOOK = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_DEPTH = 3


@dataclass(frozen=True)
class File:
    """`packed` is the number of bytes that it took up in the upload.

    It is `doubtful` if it was found in a folder or archive, and has an unusual ending.
    """

    name: str
    data: bytes
    packed: int
    doubtful: bool = False


@dataclass
class Unpacker:
    """Counts files and bytes over a whole upload, of `uploaded` bytes."""

    uploaded: int
    skipped: list[str] = field(default_factory=list)
    files: int = 0
    size: int = 0
    held: int = 0

    def open(self, file: File, depth: int = 0) -> Iterator[File]:
        """The data files in an upload, which may be just itself."""
        if file.data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            archive = zipfile.ZipFile(io.BytesIO(file.data))
            self._count(0, sum(member.file_size for member in archive.infolist()))
            if not _WORKBOOK & set(archive.namelist()):
                yield from self._members(file, archive, depth)
                return
        elif compression.is_compressed(file.data):
            # Measured first, so that a file past the limit is refused without being held in memory.
            stream, before = compression.opened(file.data), self.size
            while block := stream.read(1 << 22):
                self._count(0, len(block))
            # A binary format is unpacked by the process that reads it.
            if not is_binary(file.data):
                self._hold(self.size - before)
                file = replace(file, data=compression.opened(file.data).read())
        self._count(1, 0)
        yield file

    def _members(self, file: File, archive: zipfile.ZipFile, depth: int) -> Iterator[File]:
        limits.require(depth + 1, _DEPTH, "archives inside one another")
        members: list[tuple[str, zipfile.ZipInfo]] = []
        for member in archive.infolist():
            if member.is_dir() or endings.is_clutter(name := member.filename.replace("\\", "/")):
                continue
            if endings.is_worth_opening(name, member.file_size):
                members.append((name, member))
            else:
                self.skipped.append(name)
        limits.require(self.files + len(members), limits.FILES, "files")
        if any(member.flag_bits & 1 for _, member in members):
            raise InputError([Problem("The archive has a password.", "Make it again without one.")])
        if not members:
            raise InputError([Problem("The archive holds no data files.", "Check that it is the right one.")])
        self._hold(sum(member.file_size for _, member in members))
        for name, member in members:
            doubtful = file.doubtful or not endings.is_usual(name)
            inner = File(name, archive.read(member), min(member.compress_size, file.packed), doubtful)
            yield from self.open(inner, depth + 1)

    def _count(self, files: int, size: int) -> None:
        self.files += files
        self.size += size
        limits.require(self.files, limits.FILES, "files")
        limits.require(self.size, limits.UNPACKED_BYTES, "unpacked")

    def _hold(self, size: int) -> None:
        """Trials never pack this well, and text takes several times its size to read."""
        self.held += size
        if self.held > max(limits.SMALL_UNPACKED_BYTES, limits.PACKING * self.uploaded):
            cause = f"The limit is {limits.PACKING} times the packed size once unpacked, and this is more."
            raise limits.LimitError([Problem(cause, "Unpack it, and give the data files themselves.")])
