"""Splits the manual's pages into prose and code blocks."""

import re
from dataclasses import dataclass

from running import built_with

from manual.markers import PASSAGE, pages
from manual.published import ROOT

PAGES = pages()

_BLOCK = re.compile(
    r"^(?:<!--(?P<marker>[^\n]*)-->\n)?```(?P<language>\w*)\n(?P<code>.*?)^```$", re.MULTILINE | re.DOTALL
)


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    code: str
    marker: str  # the comment on the line above it
    generated: bool


def name_of(page):
    return str(page.relative_to(ROOT))


def blocks_of(page):
    text = page.read_text()
    passages = [range(*match.span()) for match in PASSAGE.finditer(text)]
    for match in _BLOCK.finditer(text):
        line = text.count("\n", 0, match.start("code"))
        generated = any(match.start("code") in passage for passage in passages)
        yield Block(
            f"{name_of(page)}:{line}", match["language"], match["code"], match["marker"] or "", generated
        )


def prose_of(page):
    return _BLOCK.sub("", page.read_text())


def without_inline_code(text):
    return re.sub(r"`[^`\n]+`", "code", text)


def has_cuda():
    return built_with("BREAKEVEN_CUDA=1")
