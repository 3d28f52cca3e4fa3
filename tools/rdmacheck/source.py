# SPDX-License-Identifier: GPL-2.0
"""One C file as text: its macros, its includes, and where things are defined in it."""
from __future__ import annotations

import bisect
import io
import json
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Iterator, NamedTuple

MAX_BYTES = 8 << 20

_NOISE = re.compile(r"""/\*.*?\*/|//(?:\\\n|[^\n])*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.S)
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)((?:\\\n|[^\n])*)", re.M)
_INCLUDE = re.compile(r"""^[ \t]*#[ \t]*include[ \t]*([<"])([^>"\n]+)""", re.M)
_DEFINE = re.compile(r"\s*(\w+)(?:\(([^)]*)\))?")
_TOKEN = re.compile(
    r"""[A-Za-z_]\w*|\.?\d[\w.]*|"[^"\n]*"|'(?:\\.|[^'\\\n])*'"""
    r"|\.\.\.|<<=|>>=|->|\+\+|--|<<|>>|&&|\|\||##|[-+*/%&|^<>=!]=|[^\s\\]"
)
_TAG = re.compile(r"(?:struct|union|enum)\b\s*(?:__\w+\s+)?(\w*)\s*\{")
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


class Chunk(NamedTuple):
    """A declaration, function or macro call at the top level of a file."""

    start: int
    end: int
    body: int  # where a function's "{" is, or -1


class Choice(NamedTuple):
    """An #if that has an #else or #elif, and the offsets of the three directives."""

    condition: str
    start: int
    middle: int
    end: int


def tokenize(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    matches = _TOKEN.finditer(text, start, len(text) if end is None else end)
    return [Token(match[0], match.start()) for match in matches]


def _blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


def _quiet(match: re.Match[str]) -> str:
    text = match[0]
    if text[0] == "/":
        # A comment inside a directive does not end it.
        return _blank(text).replace(" \n", "\\\n") if "\n" in text else " " * len(text)
    return text if text[0] == "'" and text[1] not in '{}();"' else '"' + "_" * (len(text) - 2) + '"'


def read_text(path: str) -> str:
    """The file with one character for each byte, LF line ends and no byte order mark."""
    with open(path, "rb") as file:
        text = io.TextIOWrapper(file, json.detect_encoding(file.peek()), "replace").read()
    return text.encode().decode("latin-1")


class Source:
    """Offsets are the same in raw and in code, which has no comments or directives."""

    def __init__(self, path: str, raw: str) -> None:
        self.path, self.raw = path, raw
        self.includes = [(mark == '"', name) for mark, name in _INCLUDE.findall(raw)]
        self.defines: dict[str, str] = {}
        self._macros: dict[str, Macro] = {}
        self.conditionals: list[int] = []
        self.choices: list[Choice] = []  # an inner one before the one round it
        self.code = self._strip_directives(_NOISE.sub(_quiet, raw)).replace("\\", " ")
        self.tags: dict[str, int] = {}
        self.enumerators: dict[str, int] = {}
        self.typedefs: dict[str, int] = {}
        self._index()

    def _strip_directives(self, text: str) -> str:
        """Keep every branch of an #if, but not "#if 0", nor one that would open a brace twice."""
        parts: list[str] = []
        branches: list[list[int]] = []  # for each open #if: is it dropped, and its first part
        arms: list[list[tuple[str, int]]] = []  # and each of its directives that has code after it
        done = 0
        for match in _DIRECTIVE.finditer(text):
            dropped = any(branch[0] for branch in branches)
            between = text[done:match.start()]
            parts += [_blank(between) if dropped else between, _blank(match[0])]
            done = match.end()
            word, rest = match[1], match[2]
            if word == "define" and not dropped:
                name = _DEFINE.match(rest)
                if name:
                    self.defines.setdefault(name[1], rest)
            elif word.startswith("if"):
                self.conditionals.append(done)
                branches.append([rest.strip() == "0", len(parts)])
                arms.append([])
            elif word in ("else", "elif") and branches:
                kept = "".join(parts[branches[-1][1]:])
                branches[-1][0] = kept.count("{") != kept.count("}") or kept.count("(") != kept.count(")")
            elif word == "endif" and branches:
                branches.pop()
                ways = arms.pop()
                self.choices += [Choice(condition, start, middle, done)
                                 for (condition, start), (_, middle) in zip(ways, ways[1:])][::-1]
            if word.startswith(("if", "el")) and branches and not branches[-1][0]:
                arms[-1].append((" ".join([word, *rest.split()]), done))
        return "".join(parts) + text[done:]

    def _index(self) -> None:
        for match in _TAG.finditer(self.code):
            if match[1]:
                self.tags.setdefault(match[1], match.start())
            if match[0].startswith("enum"):
                body = self.code[match.end() - 1:self.code.find("}", match.end())]
                for name in _ENUMERATOR.findall(re.sub(r"\([^()]*\)", "", body)):
                    self.enumerators.setdefault(name, match.start())
        for match in _TYPEDEF.finditer(self.code):
            text = self.code[match.end():self.end_of_declaration(match.start())]
            text = re.sub(r"\[.*?\]|__attribute__.*|\b__(packed|aligned)\b.*", "", text.rpartition("}")[2])
            names = re.findall(r"\(\s*\*?\s*(\w+)\s*\)\s*\(", text) or re.findall(r"(\w+)\s*(?:[,;(]|$)", text)
            for name in names[:1] if "(" in text else names:
                self.typedefs.setdefault(name, match.start())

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

    def _read_macro(self, name: str) -> Macro:
        text = self.defines[name]
        match = _DEFINE.match(text)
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

    def has_conditional(self, start: int, end: int) -> bool:
        return bisect.bisect(self.conditionals, start) != bisect.bisect(self.conditionals, end)


@lru_cache(maxsize=None)
def load_header(path: str) -> Source:
    return Source(path, read_text(path))
