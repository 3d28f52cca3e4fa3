# SPDX-License-Identifier: GPL-2.0
"""One C file as text: its macros, its includes, and where things are defined in it."""
from __future__ import annotations

import bisect
import io
import json
import os
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Iterator, NamedTuple

from .directives import DEFINE, Assumption, Assumptions, Directives, blank

MAX_BYTES = 8 << 20

_NOISE = re.compile(r"""/\*.*?\*/|//(?:\\\n|[^\n])*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.S)
_CHARACTER = re.compile(r"\\x[0-9a-fA-F]+|\\[0-7]{1,3}|\\?.", re.S)
_INCLUDE = re.compile(r"""^[ \t]*#[ \t]*include(_next)?[ \t]*([<"])([^>"\n]+)""", re.M)
_TOKEN = re.compile(
    r"""[A-Za-z_]\w*|\.?\d[\w.]*|"[^"\n]*"|'(?:\\.|[^'\\\n])*'"""
    r"|\.\.\.|<<=|>>=|->|\+\+|--|<<|>>|&&|\|\||##|[-+*/%&|^<>=!]=|[^\s\\]"
)
_TAG = re.compile(r"(?:struct|union|enum)\b\s*(?:__attribute__\s*\(\([^{};]*\)\)\s*|__\w+\s+(?=\w)|__packed\s*)?(\w*)\s*\{")
_ATTRIBUTE = re.compile(r"\b(__attribute__|__aligned)\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|\b(__packed|__bitwise)\b")
_TYPEDEF = re.compile(r"typedef\b")
_ENUMERATOR = re.compile(r"[{,]\s*([A-Za-z_]\w*)")
_STRUCTURE = re.compile(r"[{}();]")
# A body may follow nothing, where an #if gives a function two.
_BEFORE_BODY = re.compile(r"\)\s*\w*$|^$")
_CLOSER = re.compile(r"[{};]")
_CALL_AT_LINE_START = re.compile(r"\s*(?:static\s+)?[A-Za-z_]\w*\s*\(")
_NEXT_LINE = re.compile(r"[ \t]*\n\s*[A-Za-z_]")


class Token(NamedTuple):
    text: str
    at: int  # the offset in its file; for a macro's token, that of the macro's use
    expanded: bool = False


@dataclass(frozen=True)
class Macro:
    parameters: tuple[str, ...] | None
    body: str

    @cached_property
    def words(self) -> list[str]:
        return _TOKEN.findall(self.body)

    @cached_property
    def and_operands(self) -> set[str]:
        """The names that are all of one side of an "&" or among the masks there, or whose members are both its sides."""
        text, count = " ".join(self.words).replace("~ ", ""), 1
        while count:
            text, count = re.subn(r"(?<!\w )\( (\w+(?: \| \w+)*) \)", r"\1", text)
        sides = re.findall(r"(\w+(?: \| \w+)*)(?= &=? )|(?<=[\w)\]]) &=? (\w+(?: \| \w+)*)\b(?! [(\[.-])", text)
        members = re.findall(r"-> \w+ &=? (\w+) ->", text)
        return {*members, *(word for pair in sides for side in pair for word in side.split(" | "))}


class Chunk(NamedTuple):
    """A declaration, function or macro call at the top level of a file."""

    start: int
    end: int
    body: int  # where a function's "{" is, or -1


def tokenize(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    matches = _TOKEN.finditer(text, start, len(text) if end is None else end)
    return [Token(match[0], match.start()) for match in matches]


def _quiet(match: re.Match[str]) -> str:
    text = match[0]
    if text[0] == "/":
        # A comment inside a directive does not end it.
        return blank(text).replace(" \n", "\\\n") if "\n" in text else " " * len(text)
    if text[0] == "'" and text[1] not in '{}();"':
        return text
    # A string keeps its length, and gets one underscore for each byte that it stands for.
    return '"' + "".join("_".ljust(len(each), ".") for each in _CHARACTER.findall(text, 1, len(text) - 1)) + '"' if "\\" in text else \
        '"' + "_" * (len(text) - 2) + '"'


def read_text(path: str) -> str:
    """The file with one character for each byte, LF line ends and no byte order mark."""
    with open(path, "rb") as file:
        text = io.TextIOWrapper(file, json.detect_encoding(file.peek()), "replace").read()
    return text.encode().decode("latin-1")


class Include(NamedTuple):
    name: str
    quoted: bool
    next: bool


class Source:
    """Offsets are the same in raw and in code, which has no comments or directives."""

    def __init__(self, path: str, raw: str, assumed: Assumptions = frozenset()) -> None:
        self.path, self.raw = path, raw
        self.includes = [Include(os.fsdecode(name.encode("latin-1")), mark == '"', bool(next_))
                         for next_, mark, name in _INCLUDE.findall(raw)]
        self.directives = Directives(_NOISE.sub(_quiet, raw), assumed)
        self.code = self.directives.code.replace("\\", " ")
        self.defines = self.directives.defines
        self.tags: dict[str, int] = {}
        self.enumerators: dict[str, int] = {}
        self.typedefs: dict[str, int] = {}
        self.rivals: dict[str, Assumption] = {}  # for a type that branches define differently, what leads to the first
        self._macros: dict[str, Macro] = {}
        self._readings: dict[Assumptions, Source] = {frozenset(): self}
        self._index()

    @cached_property
    def homes(self) -> dict[str, dict[str, Source]]:
        """For each of its tables, the names in it, each leading here."""
        return {table: dict.fromkeys(getattr(self, table), self) for table in ("defines", "tags", "enumerators", "typedefs")}

    def assuming(self, assumed: Assumptions) -> Source:
        ours = frozenset(each for each in assumed if each[0] in self.directives.conditions)
        if ours not in self._readings:
            self._readings[ours] = Source(self.path, self.raw, ours)
        return self._readings[ours]

    def _note(self, table: dict[str, int], name: str, at: int) -> None:
        if table.setdefault(name, at) != at and (parting := self.directives.parting(table[name], at)):
            self.rivals.setdefault(name, parting)

    def _index(self) -> None:
        for match in _TAG.finditer(self.code):
            if match[1]:
                self._note(self.tags, match[1], match.start())
            if match[0].startswith("enum"):
                body = self.code[match.end() - 1:self.code.find("}", match.end())]
                for name in _ENUMERATOR.findall(re.sub(r"\([^()]*\)", "", body)):
                    self._note(self.enumerators, name, match.start())
        for match in _TYPEDEF.finditer(self.code):
            text = self.code[match.end():self.end_of_declaration(match.start())]
            text = re.sub(r"\[.*?\]", "", _ATTRIBUTE.sub("", text.rpartition("}")[2]))
            names = re.findall(r"\(\s*\*?\s*(\w+)\s*\)\s*\(", text) or re.findall(r"(\w+)\s*(?:[,;(]|$)", text)
            for name in names[:1] if "(" in text else names:
                self._note(self.typedefs, name, match.start())

    def end_of_declaration(self, start: int) -> int:
        depth = 0
        for match in _CLOSER.finditer(self.code, start):
            depth += {"{": 1, "}": -1, ";": 0}[match[0]]
            if depth < 0 or (match[0] == ";" and not depth):
                return match.end()
        return len(self.code)

    def macro(self, name: str) -> Macro:
        if name not in self._macros:
            self._macros[name] = self._read_macro(name)
        return self._macros[name]

    def is_fallback(self, name: str) -> bool:
        """Is the macro defined only in case nothing else has defined it?"""
        return (f"defined({name})", False) in self.directives.way_to(self.defines[name][0][0])

    def _read_macro(self, name: str) -> Macro:
        text = self.defines[name][0][1]
        match = DEFINE.match(text)
        assert match
        if match[2] is None:
            return Macro(None, text[match.end():])
        parameters = re.sub(r"[\s\\]", "", match[2])
        return Macro(tuple(parameters.split(",")) if parameters else (), text[match.end():])

    def _split(self) -> Iterator[Chunk]:
        code, start, depth, body = self.code, 0, 0, -1
        for match in _STRUCTURE.finditer(code):
            mark, at = match[0], match.start()
            if mark == "{" and not depth and _BEFORE_BODY.search(code[start:at].strip()[-200:]):
                head = code[start:at]
                body = -1 if "=" in re.sub(r"\(.*\)", "", head, flags=re.S) else at
            depth = max(0, depth + (mark in "{(") - (mark in "})"))
            if depth:
                continue
            # A macro call may stand alone with no semicolon after it.
            alone = mark == ")" and _CALL_AT_LINE_START.match(code, start) and _NEXT_LINE.match(code, at + 1)
            if mark == ";" or (mark == "}" and body >= 0) or alone:
                yield Chunk(start, at + 1, body)
                start, body = at + 1, -1
        if code[start:].strip():
            yield Chunk(start, len(code), body)

    @cached_property
    def chunks(self) -> list[Chunk]:
        return list(self._split())

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0] + [match.end() for match in re.finditer("\n", self.raw)]

    def line(self, at: int) -> int:
        return bisect.bisect_right(self._line_starts, at)

    def offset(self, line: int, column: int = 0) -> int:
        return self._line_starts[min(line, len(self._line_starts)) - 1] + column


def load(path: str) -> Source:
    return Source(os.path.abspath(path), read_text(path))


load_header = lru_cache(maxsize=None)(load)
