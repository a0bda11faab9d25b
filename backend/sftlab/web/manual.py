"""The Markdown pages of docs/ as HTML, with the anchors that they have on GitHub."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from sftlab.assets import DOCS

INDEX = "index"

_SHORT = 24
"""Code of up to this length fits a phone's line, and is not broken after the dashes of an option."""


class Heading(NamedTuple):
    level: int
    anchor: str
    text: str


@dataclass(frozen=True)
class Page:
    html: Markup
    headings: list[Heading]

    @property
    def title(self) -> str:
        return self.headings[0].text

    @property
    def sections(self) -> list[Heading]:
        return [each for each in self.headings if each.level == 2]


@cache
def sources() -> dict[str, Path]:
    return {path.stem: path for path in sorted(DOCS.glob("*.md"))}


@cache
def figures() -> dict[str, Path]:
    return {path.name: path for path in (DOCS / "figures").iterdir()}


@cache
def _markdown() -> MarkdownIt:
    def opened(*_: Any) -> str:
        return '<div class="scroll" tabindex="0"><table>\n'

    parser = MarkdownIt("commonmark").enable("table")
    parser.add_render_rule("table_open", opened)
    parser.add_render_rule("table_close", lambda *_: "</table></div>\n")
    return parser


def _parsed(name: str) -> list[Token]:
    return _markdown().parse(sources()[name].read_text(encoding="utf-8"))


def _text(inline: Token) -> str:
    return "".join(each.content for each in inline.children or ())


def _anchored(tokens: Sequence[Token]) -> Iterator[Heading]:
    seen: Counter[str] = Counter()
    for token, inline in pairwise(tokens):
        if token.type == "heading_open":
            slug = re.sub(r"[^\w\- ]", "", _text(inline).lower()).replace(" ", "-")
            anchor = f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1
            token.attrSet("id", anchor)
            yield Heading(int(token.tag[1]), anchor, _text(inline))


def _address(written: str, base: str) -> str | None:
    """None for a file of the repository that is outside the manual, since an installed copy lacks it."""
    parts = urlsplit(written)
    if parts.scheme or not parts.path:
        return written
    if parts.path.startswith("../"):
        return None
    return f"{base}/{parts.path.removesuffix('.md')}" + (f"#{parts.fragment}" if parts.fragment else "")


def _link(inline: Sequence[Token], base: str) -> None:
    outside = False
    for token in inline:
        if attribute := {"link_open": "href", "image": "src"}.get(token.type):
            address = _address(str(token.attrs[attribute]), base)
            token.attrSet(attribute, address or "")
            token.hidden = address is None
        if token.type == "link_open":
            outside = token.hidden
        elif token.type == "link_close":
            token.hidden = outside


@cache
def page(name: str, base: str) -> Page:
    """One of `sources`, for a manual that is served at the address `base`."""
    tokens, parser = _parsed(name), _markdown()
    headings = list(_anchored(tokens))
    for token in tokens:
        _link(token.children or (), base)
        for each in token.children or ():
            if each.type == "code_inline" and len(each.content) <= _SHORT:
                each.attrSet("class", "short")
    return Page(Markup(parser.renderer.render(tokens, parser.options, {})), headings)


@cache
def passages(name: str) -> list[tuple[Heading, str]]:
    """The plain text under each heading of a page."""
    tokens = _parsed(name)
    headings = iter(list(_anchored(tokens)))
    found: list[tuple[Heading, list[str]]] = []
    for before, token in pairwise([Token("", "", 0), *tokens]):
        if before.type == "heading_open":
            found.append((next(headings), []))
        elif token.type in ("inline", "fence"):
            found[-1][1].append(" ".join(each.content for each in token.children or [token]))
    return [(heading, " ".join(texts)) for heading, texts in found]


@cache
def contents() -> dict[str, dict[str, str]]:
    """The pages that the index lists under each of its headings, with the titles that it gives them."""
    parts: dict[str, dict[str, str]] = {}
    for token, inline in pairwise(_parsed(INDEX)):
        if token.type == "heading_open" and token.tag == "h2":
            parts[_text(inline)] = {}
        elif token.type == "td_open" and inline.children and inline.children[0].type == "link_open":
            name = str(inline.children[0].attrs["href"]).removesuffix(".md")
            parts[next(reversed(parts))][name] = _text(inline)
    return parts
