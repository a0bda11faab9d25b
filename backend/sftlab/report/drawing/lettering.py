"""Text in print: the fonts of this machine that have its characters, and its lines at a given width."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from matplotlib import font_manager
from matplotlib.font_manager import FontEntry, FontProperties, fontManager
from matplotlib.ft2font import FT2Font
from matplotlib.textpath import text_to_path

_MM_PER_POINT = 25.4 / 72
_PREFERRED = ("Arial", "Liberation Sans")
_BUNDLED = "DejaVu Sans"
_KANA, _HANGUL = re.compile("[\u3040-\u30ff]"), re.compile("[\uac00-\ud7af]")
_PIECE = re.compile(r"[^\s_/-]*[\s_/-]*")


@cache
def _installed() -> dict[str, FontEntry]:
    """An upright face of each family. matplotlib's own list lacks those installed after it was made."""
    known = {entry.fname for entry in fontManager.ttflist}
    for path in set(font_manager.findSystemFonts()) - known:
        with suppress(OSError, RuntimeError, ValueError, NotImplementedError):
            fontManager.addfont(path)
    usable = (
        entry
        for entry in fontManager.ttflist
        # A last-resort font has a box for every character.
        if entry.style == "normal" and not re.search("last ?resort", entry.name, re.IGNORECASE)
    )
    return {entry.name: entry for entry in sorted(usable, key=lambda entry: entry.weight == 400)}


@cache
def _characters(family: str) -> frozenset[int]:
    entry = _installed()[family]
    try:
        return frozenset(FT2Font(entry.fname, face_index=entry.index).get_charmap())
    except OSError, RuntimeError:
        return frozenset()


def _needed(text: str) -> set[int]:
    return {ord(c) for c in text if not c.isspace() and unicodedata.category(c) not in ("Cc", "Cf")}


def _candidates(text: str) -> list[str]:
    """Sans-serif families first, and of those for Han characters the one for the text's language."""
    region = "JP" if _KANA.search(text) else "KR" if _HANGUL.search(text) else "SC"
    return sorted(
        _installed(),
        key=lambda name: (
            name != f"Noto Sans CJK {region}",
            "Sans" not in name,
            "Mono" in name,
            len(name),
            name,
        ),
    )


class Lettering:
    """`families` have the characters of some texts between them, except for those that are `lacking`."""

    def __init__(self, texts: Iterable[str]) -> None:
        text = "".join(texts)
        self.families = [*[name for name in _PREFERRED if name in _installed()][:1], _BUNDLED]
        self.lacking = _needed(text).difference(*map(_characters, self.families))
        for family in _candidates(text) if self.lacking else ():
            if self.lacking and self.lacking & _characters(family):
                self.families.append(family)
                self.lacking -= _characters(family)

    @property
    def all_truetype(self) -> bool:
        """A PDF can hold such fonts whole. The outlines of others have to be drawn."""
        return all(_is_truetype(_installed()[family].fname) for family in self.families)

    def printable(self, text: str) -> str:
        """With a character that no font has as its Unicode number, so that names can still be told apart."""
        return "".join(f"[U+{ord(c):04X}]" if ord(c) in self.lacking else c for c in " ".join(text.split()))

    def width(self, text: str, size: float) -> float:
        """In mm, of the longest line."""
        return max(_width(line, size, tuple(self.families)) for line in text.split("\n"))

    def wrapped(self, text: str, size: float, room: float, most: int = 4) -> str:
        """In lines of at most `room` mm. Beyond the `most` lines, the middle gives way to an ellipsis."""
        lines = [""]
        for piece in _PIECE.findall(self.printable(text)):
            for part in [piece] if self.width(piece.rstrip(), size) <= room else piece:
                if lines[-1] and self.width((lines[-1] + part).rstrip(), size) > room:
                    lines.append("")
                lines[-1] += part
        if len(lines) > most:
            # Names that are alike usually differ at their ends.
            rest = "".join(lines[most - 1 :]).strip()
            keep = 1
            while self.width(cut := f"{rest[:keep]}…{rest[-keep:]}", size) <= room and 2 * keep < len(rest):
                lines[most - 1 :], keep = [cut], keep + 1
        return "\n".join(line.strip() for line in lines[:most])


@cache
def _is_truetype(path: str) -> bool:
    with Path(path).open("rb") as file:
        head = file.read(16)
        if head.startswith(b"ttcf"):
            file.seek(int.from_bytes(head[12:]))
            head = file.read(4)
    return not head.startswith(b"OTTO")


@lru_cache(maxsize=4096)
def _width(line: str, size: float, families: tuple[str, ...]) -> float:
    font = FontProperties(family=list(families), size=size)
    return (
        float(text_to_path.get_text_width_height_descent(line, font, ismath=False)[0] * _MM_PER_POINT)
        if line
        else 0.0
    )
