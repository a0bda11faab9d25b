"""The tables and figures that a text cites, numbered in the order in which it first does."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field


class Heading(str):
    """A paragraph that heads those after it."""


@dataclass
class Exhibits[Exhibit]:
    """`find` gives None for one that the result lacks, which is then not mentioned."""

    word: str
    verb: str
    find: Callable[[str], Exhibit | None]
    prefix: str = ""
    cited: dict[str, Exhibit] = field(default_factory=dict)

    def number(self, name: str) -> int | None:
        if name not in self.cited and (found := self.find(name)) is not None:
            self.cited[name] = found
        return list(self.cited).index(name) + 1 if name in self.cited else None

    def pointers(self, contents: dict[str, str]) -> Iterator[str]:
        """A sentence that says what each of these holds."""
        numbered = [(self.number(name), what) for name, what in contents.items()]
        if clauses := [(f"{self.word} {self.prefix}{number}", what) for number, what in numbered if number]:
            (first, what), *others = clauses
            yield "; ".join([f"{first} {self.verb} {what}", *map(", ".join, others)]) + "."
