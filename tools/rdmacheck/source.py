# SPDX-License-Identifier: GPL-2.0
"""One C file as text: its macros, its includes, and where things are defined in it."""
from __future__ import annotations

import bisect
import io
import json
import os
import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Iterator, NamedTuple

MAX_BYTES = 8 << 20

_NOISE = re.compile(r"""/\*.*?\*/|//(?:\\\n|[^\n])*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.S)
_CHARACTER = re.compile(r"\\x[0-9a-fA-F]+|\\[0-7]{1,3}|\\?.", re.S)
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)((?:\\\n|[^\n])*)", re.M)
_INCLUDE = re.compile(r"""^[ \t]*#[ \t]*include[ \t]*([<"])([^>"\n]+)""", re.M)
_DEFINE = re.compile(r"\s*(\w+)(?:\(([^)]*)\))?")
_TOKEN = re.compile(
    r"""[A-Za-z_]\w*|\.?\d[\w.]*|"[^"\n]*"|'(?:\\.|[^'\\\n])*'"""
    r"|\.\.\.|<<=|>>=|->|\+\+|--|<<|>>|&&|\|\||##|[-+*/%&|^<>=!]=|[^\s\\]"
)
_TAG = re.compile(r"(?:struct|union|enum)\b\s*(?:__attribute__\s*\(\([^{};]*\)\)\s*|__\w+\s+(?=\w)|__packed\s*)?(\w*)\s*\{")
_ATTRIBUTE = re.compile(r"\b(__attribute__|__aligned)\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|\b(__packed|__bitwise)\b")
_REQUEST = re.compile(r"\bstruct\s+ib_(send|rdma|reg|atomic|ud)_wr\s+\w")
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
        """The names that are all of one side of an "&", or are among the masks there."""
        text, count = " ".join(self.words).replace("~ ", ""), 1
        while count:
            text, count = re.subn(r"(?<!\w )\( (\w+(?: \| \w+)*) \)", r"\1", text)
        sides = re.findall(r"(\w+(?: \| \w+)*)(?= &=? )|(?<=[\w)\]]) &=? (\w+(?: \| \w+)*)\b(?! [(\[.-])", text)
        return {word for pair in sides for side in pair for word in side.split(" | ")}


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


@dataclass
class _Conditional:
    """An #if whose #endif has not come yet."""

    first_part: int
    directives: str = ""  # all of them, up to that of the present branch
    dropped: bool = False  # the present branch
    kept: list[tuple[str, int]] = field(default_factory=list)  # each directive that has code after it, and its end


def _stands_alone(code: str) -> bool:
    """Can another branch follow this code, as if both were compiled?"""
    return code.count("{") == code.count("}") and code.count("(") == code.count(")") and \
        code.rstrip()[-1:] in ";},:" and not _REQUEST.search(code)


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


class Source:
    """Offsets are the same in raw and in code, which has no comments or directives.

    The branches of an #if are read together where they can be. Where one hides another's code
    or macro, the other is left for the next reading.
    """

    def __init__(self, path: str, raw: str, skipped: frozenset[int] = frozenset()) -> None:
        self.path, self.raw = path, raw
        self._skipped = skipped  # branches of earlier readings, each by the end of its directive
        self._hiding: set[int] = set()
        self.hides_code = self.hides_requests = False
        self.hidden_defines: dict[str, list[str]] = {}
        self.includes = [(mark == '"', os.fsdecode(name.encode("latin-1"))) for mark, name in _INCLUDE.findall(raw)]
        self.defines: dict[str, str] = {}
        self._macros: dict[str, Macro] = {}
        self._branches = [(0, 0, "")]  # from each offset on: how many #if are open, and the directives of the last
        self.choices: list[Choice] = []  # an inner one before the one round it
        self.code = self._strip_directives(_NOISE.sub(_quiet, raw)).replace("\\", " ")
        self.tags: dict[str, int] = {}
        self.enumerators: dict[str, int] = {}
        self.typedefs: dict[str, int] = {}
        self._index()

    def _strip_directives(self, text: str) -> str:
        parts: list[str] = []
        open_: list[_Conditional] = []
        defined_at: dict[str, int] = {}
        done = 0
        for match in _DIRECTIVE.finditer(text):
            dropped = any(each.dropped for each in open_)
            between = text[done:match.start()]
            parts += [_blank(between) if dropped else between, _blank(match[0])]
            done = match.end()
            word, rest = match[1], match[2]
            name = _DEFINE.match(rest) if word == "define" and not dropped else None
            if name and self.defines.setdefault(name[1], rest).split() != rest.split():
                self._redefine(name[1], rest, defined_at[name[1]], open_)
            elif name:
                defined_at.setdefault(name[1], done)
            elif word.startswith("if"):
                open_.append(_Conditional(len(parts)))
            elif word == "endif" and open_:
                ways = open_.pop().kept
                self.choices += [Choice(condition, start, middle, done)
                                 for (condition, start), (_, middle) in zip(ways, ways[1:])][::-1]
            if word.startswith(("if", "el")) and open_:
                self._enter_branch(open_[-1], " ".join([word, *rest.split()]), done, parts)
            if word.startswith(("if", "e")):
                self._branches.append((done, len(open_), open_[-1].directives if open_ else ""))
        return "".join(parts) + text[done:]

    def _enter_branch(self, conditional: _Conditional, directive: str, at: int, parts: list[str]) -> None:
        conditional.directives += f"#{directive}"
        conditional.dropped = directive in ("if 0", "elif 0") or at in self._skipped
        if not conditional.dropped and conditional.kept:
            before = "".join(parts[conditional.first_part:])
            conditional.dropped = not _stands_alone(before)
            if conditional.dropped or _TAG.search(before):
                self.hides_code = True
                self.hides_requests |= bool(_REQUEST.search(before))
                self._hiding.update(start for _, start in conditional.kept)
        if not conditional.dropped:
            conditional.kept.append((directive, at))

    def _redefine(self, name: str, text: str, first_at: int, open_: list[_Conditional]) -> None:
        for conditional in open_:
            if conditional.kept[0][1] < first_at < conditional.kept[-1][1]:
                self._hiding.add(max(start for _, start in conditional.kept if start < first_at))
                self.hidden_defines.setdefault(name, []).append(text)

    @cached_property
    def next_reading(self) -> Source:
        return Source(self.path, self.raw, self._skipped | self._hiding)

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
            text = re.sub(r"\[.*?\]", "", _ATTRIBUTE.sub("", text.rpartition("}")[2]))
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

    def _branch(self, at: int) -> tuple[int, int, str]:
        return self._branches[bisect.bisect(self._branches, (at + 1,)) - 1]

    def branch_at(self, at: int) -> str:
        return self._branch(at)[2]

    def is_conditional(self, start: int, at: int) -> bool:
        """Is the second place under an #if that the first is not?"""
        return self._branch(at)[1] > self._branch(start)[1]


def load(path: str) -> Source:
    return Source(os.path.abspath(path), read_text(path))


load_header = lru_cache(maxsize=None)(load)
