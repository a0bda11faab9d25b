"""Writing files: each is whole or not there, and sftlab replaces what it wrote but never the user's."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sftlab.errors import InputError, SftlabError
from sftlab.wording import listing

RECORD = ".sftlab.sha256"
"""In each folder, the checksums of what was written there, as `sha256sum` lists them."""


def _digest(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def _recorded(folder: Path) -> list[tuple[str, str]]:
    """Checksums and names."""
    record = folder / RECORD
    lines = record.read_text("utf-8", "replace").splitlines() if record.is_file() else []
    return [(digest, name) for digest, _, name in (line.partition("  ") for line in lines)]


def _is_own(file: Path) -> bool:
    return file.is_file() and (_digest(file), file.name) in _recorded(file.parent)


def require_room(files: Iterable[Path], *, force: bool = False) -> None:
    """Refuse if one of these is there, unless sftlab wrote it and it is unchanged. No folder is replaced."""
    files = list(dict.fromkeys(files))
    if blocking := next((each for file in files for each in file.parents if each.is_file()), None):
        raise InputError(f"{blocking} is a file. Name a folder to write to.")
    if others := [
        file for file in files if file.is_dir() or (file.is_file() and not (force or _is_own(file)))
    ]:
        names = listing(file.name for file in others)
        raise InputError(
            f"The folder {others[0].parent.absolute()} holds {names}, which sftlab did not write or which "
            f"you have "
            f"changed. Nothing was written. Choose another place, move {'them' if others[1:] else 'it'} "
            f"away, "
            "or use --force (in Python, force=True)."
        )


@contextmanager
def _naming(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SftlabError(f"{file} could not be written: {error.strerror}. It is as it was.") from error


def _record(folder: Path, entries: list[tuple[str, str]], staging: Path) -> None:
    with _naming(folder / RECORD):
        (staging / RECORD).write_text("".join(f"{digest}  {name}\n" for digest, name in entries), "utf-8")
        (staging / RECORD).replace(folder / RECORD)


def adopt(files: list[Path]) -> None:
    """Record those that are there as sftlab's own. They share a folder that has no record."""
    lines = (f"{_digest(file)}  {file.name}\n" for file in files if file.is_file())
    (files[0].parent / RECORD).write_text("".join(lines), "utf-8")


def write(
    contents: Iterable[tuple[Path, bytes]], *, stale: Iterable[Path] = (), force: bool = False
) -> list[Path]:
    """Nothing is replaced until every new file has been made.

    `stale` files belong to an earlier output of this kind, and go if sftlab wrote them.
    """
    with ExitStack() as stack:
        staging, made = dict[Path, Path](), dict[Path, Path]()
        for file, data in contents:
            with _naming(file):
                if file.exists() and not (file.is_file() or file.is_dir()):
                    # A pipe or a terminal has nothing to lose.
                    file.write_bytes(data)
                    continue
                file = file.resolve() if file.is_symlink() else file
                require_room(
                    [file],
                    force=force or (file.is_file() and _digest(file) == hashlib.sha256(data).hexdigest()),
                )
                if file.parent not in staging:
                    file.parent.mkdir(parents=True, exist_ok=True)
                    scratch = tempfile.TemporaryDirectory(dir=file.parent, prefix=".sftlab-")
                    staging[file.parent] = Path(stack.enter_context(scratch))
                made[file] = staging[file.parent] / file.name
                made[file].write_bytes(data)
                if file.exists():
                    shutil.copymode(file, made[file])
        stale = [file for file in stale if file not in made]
        require_room(stale, force=force)
        stale = list(filter(_is_own, stale))
        new = {folder: [(_digest(made[f]), f.name) for f in made if f.parent == folder] for folder in staging}
        # Until the end a record has both outputs, so that an interrupted write can be repeated.
        before = {folder: _recorded(folder) for folder in staging}
        for folder in staging:
            _record(folder, before[folder] + new[folder], staging[folder])
        for file in stale:
            file.unlink()
        for file, staged in made.items():
            staged.replace(file)
        for folder in staging:
            kept = [
                (d, name)
                for d, name in before[folder]
                if folder / name not in made and (folder / name).exists()
            ]
            _record(folder, kept + new[folder], staging[folder])
    return list(made)


def write_one(file: Path | str, data: bytes, *, force: bool = False) -> Path:
    write([(Path(file), data)], force=force)
    return Path(file)
