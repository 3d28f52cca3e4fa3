# SPDX-License-Identifier: GPL-2.0
"""A C file with its headers. Definitions are parsed when they are first asked for."""
from __future__ import annotations

import contextlib
import os
import re
from functools import cached_property, lru_cache
from typing import Iterable, Iterator, NamedTuple

from . import includes
from .directives import Assumption, Assumptions
from .layout import Layout, Sizes
from .macros import expand, split_arguments
from .parser import ParseError, Parser
from .source import Chunk, Macro, Source, Token, load_header, tokenize
from .syntax import UNKNOWN, Declarator, Function, Type

_BUILTIN = load_header(os.path.join(os.path.dirname(os.path.abspath(__file__)), "builtin.h"))
_EVENT = re.compile(r"\s*(TRACE_EVENT\w*|DECLARE_EVENT_CLASS|DEFINE_EVENT_PRINT)\s*\(")
_DECLARED = re.compile(r"\b(\w+) ?(?:\[[^][]*\] ?)*(?:\b__\w+ ?)?[(=;,]")
_KEPT_AS_NAMES = re.compile(r"__(?![A-Z][A-Z_]*[A-Z]$)\w+$|noinline|notrace|asmlinkage|inline$|bool$|current$|[us]\d+$")

_TELLING = re.compile(r"opcode|IB_WR_|_wr\b|post_send|mem(cpy|move|set)|str[nsl]cpy|copy_(from|to|bits)")
# Names that the compiler or kbuild defines.
_PREDEFINED = re.compile(r"CONFIG_|KBUILD_|__builtin_|__[A-Za-z_]+__$|_Generic$|$")
BULKY_WORDS = 60
EVENT_NAME = "trace_event"


class Finding(NamedTuple):
    at: int
    message: str


@lru_cache(maxsize=4096)
def _names(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[A-Za-z_]\w*", text))


@lru_cache(maxsize=512)
def _declared(source: Source) -> dict[str, list[Chunk]]:
    """For each name, the chunks that may declare it."""
    names: dict[str, list[Chunk]] = {}
    for chunk in source.chunks:
        head = source.code[chunk.start:chunk.body if chunk.body >= 0 else chunk.end]
        head = re.sub(r"\bDEFINE_PER_CPU\((.*)\)", r"\1", head)
        head = re.sub(r"\(.*\)", "(", re.sub(r"\{.*\}", " ", head, flags=re.S), flags=re.S)
        for name in _DECLARED.findall(" ".join(head.split())):
            names.setdefault(name, []).append(chunk)
    return names


class Unit:
    """One reading of a file. The rules leave in "doubts" each place that they could not judge, and why."""

    def __init__(self, source: Source, includer: Source | None = None, assumed: Assumptions = frozenset()) -> None:
        self.source, self.assumed, self._includer = source.assuming(assumed), assumed, includer
        self.doubts: set[Finding] = set()
        self.unknowns: set[Finding] = set()  # the doubts that a definition would settle
        # What leads to each definition that was used, and that another branch of an #if has in another form.
        self.undecided = [each for _, each in self.source.directives.clashes]
        # For meaning.py, so that every function shares them.
        self.enumerator_values: dict[tuple[str, Sizes], int | None] = {}
        self.layouts: dict[tuple[Type, Sizes], Layout | None] = {}
        self._globals: dict[str, Declarator | None] = {}
        self._types: dict[tuple[str, str], Type] = {}
        self._named_functions: dict[str, Function | None] = {}
        self._bulky: dict[str, Macro] = {}
        self._macro_rivals: dict[str, tuple[Source, Assumption]] = {}
        self._expansions: dict[str, frozenset[str]] = {}
        self._made_by_macros: dict[Chunk, list[Function]] = {}
        self._macros: dict[str, Macro | None] = {}
        self._declarations: dict[tuple[Source, int], list[Declarator]] = {}
        self._functions: dict[tuple[Source, int], Function | None] = {}

    def doubt(self, at: int, reason: str) -> None:
        self.doubts.add(Finding(at, reason))

    def doubt_unknown(self, at: int, what: str, where: Unit | None = None) -> None:
        missing = (where or self).closure.missing
        named = ", ".join(missing[:5]) + (f" and {len(missing) - 5} more" if missing[5:] else "")
        cause = f"{named} {'were' if missing[1:] else 'was'} not found" if missing else "no header defines it"
        self.unknowns.add(Finding(at, f"{what} is unknown, and {cause}; scan the file in its whole tree, "
                                      "or with compile_commands.json or --kernel-source"))

    @cached_property
    def closure(self) -> includes.Closure:
        return includes.closure(self.source, self._includer)

    @cached_property
    def _sources(self) -> list[Source]:
        return [self.source, *(source if not self.assumed or includes.is_generic(source.path) else source.assuming(self.assumed)
                               for source in self.closure.sources[1:]), _BUILTIN]

    @cached_property
    def specific(self) -> list[Source]:
        return [source for source in self._sources[:-1] if not includes.is_generic(source.path)] or [self.source]

    def _merged(self, table: str) -> dict[str, Source]:
        merged: dict[str, Source] = {}
        for source in reversed(self._sources):
            merged.update(source.homes[table])
        return merged

    @cached_property
    def _homes(self) -> dict[str, dict[str, Source]]:
        return {table: self._merged(table) for table in self.source.homes}

    def macro(self, name: str) -> Macro | None:
        if name not in self._macros:
            self._macros[name] = self._find_macro(name)
        return self._macros[name]

    def _macro_home(self, name: str) -> Source | None:
        home = _BUILTIN if name in _BUILTIN.defines else self._homes["defines"].get(name)
        if home and home.is_fallback(name):
            return next((source for source in self._sources if name in source.defines and not source.is_fallback(name)), home)
        # Code for several kernels defines the verbs' names that the old ones lack.
        return None if name.startswith(("IB_WR_", "IB_QPT_")) and name in self._homes["enumerators"] else home

    def _find_macro(self, name: str) -> Macro | None:
        home = self._macro_home(name)
        if not home:
            return None
        macro = home.macro(name)
        if home not in (_BUILTIN, self.source) and includes.is_generic(home.path):
            return None if macro.parameters is not None or _KEPT_AS_NAMES.match(name) else macro
        (first, text), *others = home.defines[name]
        for at, other in others:
            if other.split() != text.split() and (parting := home.directives.parting(first, at)):
                self._macro_rivals[name] = (home, parting)
                if _TELLING.search(text + other):
                    self._decide(home, [parting])
        if home not in (_BUILTIN, self.source) and macro.parameters and self._is_bulky(macro):
            self._bulky[name] = macro
            return None
        return macro

    def _decide(self, source: Source, assumptions: Iterable[Assumption | None]) -> None:
        if source is self.source or not includes.is_interface(source.path):
            self.undecided += filter(None, assumptions)

    def _is_bulky(self, macro: Macro) -> bool:
        """A header's long accessor or logging macro, in which no rule could find anything, is as good as a call."""
        words, pending, seen = 0, [macro], {macro}
        while pending:
            inner = pending.pop()
            if _TELLING.search(inner.body) or any(word in self._homes["enumerators"] or word in (inner.parameters or ())
                                                  for word in inner.and_operands):
                return False
            words += len(inner.words)
            homes = ((word, self._homes["defines"].get(word)) for word in inner.words)
            found = {home.macro(word) for word, home in homes if home and not includes.is_generic(home.path)} - seen
            seen |= found
            pending += found
        return words > BULKY_WORDS

    def _parser(self, source: Source, tokens: list[Token]) -> Parser:
        has_opcode = any(token.text.startswith("IB_WR_") for token in tokens)

        def lookup(name: str) -> Macro | None:
            macro = self.macro(name) or (self._bulky.get(name) if has_opcode else None)
            if macro and macro.parameters is None and name in self._macro_rivals:
                home, parting = self._macro_rivals[name]
                self._decide(home, [parting])
            return macro

        return Parser(expand(tokens, lookup), self, source)

    def _declare(self, source: Source, start: int, end: int = 0) -> list[Declarator]:
        key = (source, start)
        if key not in self._declarations:
            self._declarations[key] = []  # a type may mention itself
            parser = self._parser(source, tokenize(source.code, start, end or source.end_of_declaration(start)))
            with contextlib.suppress(ParseError):
                self._declarations[key] = parser.declaration()
            self._decide(source, parser.undecided)
        return self._declarations[key]

    def _defined(self, table: str, name: str) -> Type | None:
        """The struct, union or enum whose text starts where the table says."""
        found = self._types.get((table, name)) or self._define(table, name)
        if found:
            self._types[table, name] = found
        return found

    def _define(self, table: str, name: str) -> Type | None:
        home = self._homes[table].get(name)
        if not home:
            return None
        key = (home, -1 - getattr(home, table)[name])
        if key not in self._declarations:
            self._declarations[key] = []
            start = getattr(home, table)[name]
            parser = self._parser(home, tokenize(home.code, start, home.end_of_declaration(start)))
            with contextlib.suppress(ParseError):
                self._declarations[key] = [Declarator("", parser.named_type(), start)]
            self._decide(home, [home.rivals.get(name), *parser.undecided])
        return next((item.type for item in self._declarations[key]), None)

    def is_typedef(self, name: str) -> bool:
        return name in self._homes["typedefs"]

    def typedef(self, name: str) -> Type:
        home = self._homes["typedefs"].get(name)
        found = self._declare(home, home.typedefs[name]) if home else []
        if home and name in home.rivals:
            self._decide(home, [home.rivals[name]])
        return next((item.type for item in found if item.name == name), Type("unknown", name))

    def complete(self, type_: Type) -> Type:
        if type_.kind in ("struct", "union", "enum") and type_.members is None and type_.values is None:
            return self._defined("tags", type_.name) or type_
        return type_

    def enum_of(self, enumerator: str) -> Type | None:
        return self._defined("enumerators", enumerator)

    def is_private(self, tag: str) -> bool:
        """Is the struct defined in this file, so that no other can touch its members?"""
        return tag in self.source.tags and self.source.path.endswith(".c")

    def shared_home(self, tag: str) -> str | None:
        """The header of this code's own, not one of the kernel's interfaces, that defines a struct."""
        home = self._homes["tags"].get(tag)
        return os.path.realpath(home.path) if home and home.path.endswith(".h") and not includes.is_interface(home.path) else None

    def has_prototype(self, function: Function) -> bool:
        return not function.static and any(function.name in _declared(source) for source in self.specific[1:])

    def declaration(self, name: str) -> Declarator | None:
        """A global variable or a function, of this file or of a header that is not generic."""
        if name not in self._globals:
            self._globals[name] = self._find_declaration(name)
        return self._globals[name]

    def _find_declaration(self, name: str) -> Declarator | None:
        found = None
        for source in self.specific:
            for chunk in _declared(source).get(name, ()):
                function = self._function(source, chunk) if chunk.body >= 0 else None
                if function and function.name == name:
                    return Declarator(name, Type("function", to=function.returns), function.at)
                for item in [] if chunk.body >= 0 else self._declare(source, chunk.start, chunk.end):
                    found = item if item.name == name and (item.initial or not found) else found
        return found

    def is_known(self, name: str) -> bool:
        """Does anything declare it? Of the generic headers' declarations, the rules need only know that they are there."""
        return bool(_PREDEFINED.match(name) or self.enum_of(name) or name in self._homes["defines"] or self.declaration(name) or
                    any(name in source.code and name in _names(source.code)
                        for source in self._sources if includes.is_generic(source.path)))

    def parse_line(self, line: int) -> None:
        """Parse what is at a line that spatch could not, and doubt it if we cannot either."""
        source = self.source
        at = source.offset(line)
        if re.match(r"[ \t]*#", source.raw[at:at + 80]) or source.raw[max(at - 2, 0):at] == "\\\n":
            return
        start = min(len(source.code) - len(source.code[at:].lstrip()), len(source.code.rstrip()) - 1)
        for chunk in (chunk for chunk in source.chunks if chunk.start <= start < chunk.end):
            text = source.code[chunk.start:chunk.end].strip()
            balanced = text.count("{") == text.count("}") and text.count("(") == text.count(")")
            if chunk.body >= 0 or (balanced and re.fullmatch(r"(\w+\s+)*\w+\s*\(.*\)\s*(=.*)?;?|\w*;?", text, re.S)):
                self._chunk_functions(chunk)
            elif not (balanced and self._declare(source, chunk.start, chunk.end)):
                self.doubt(at, "cannot parse this")

    def _doubt_errors(self, errors: list[ParseError]) -> None:
        for error in errors:
            self.doubt(error.at, f"cannot parse this: {error}")

    def globals(self) -> Iterator[Declarator]:
        for chunk in self.source.chunks:
            if chunk.body < 0 and "=" in self.source.code[chunk.start:chunk.end]:
                yield from self._declare(self.source, chunk.start, chunk.end)

    def function(self, name: str) -> Function | None:
        if name not in self._named_functions:
            self._named_functions[name] = self._find_function(name)
        return self._named_functions[name]

    def _find_function(self, name: str) -> Function | None:
        for source in self.specific:
            chunks = [chunk for chunk in _declared(source).get(name, ()) if chunk.body >= 0]
            found = [function for chunk in chunks if (function := self._function(source, chunk)) and function.name == name]
            if found:
                if len(found) > 1 and any(_TELLING.search(word) for function in found for word in function.names):
                    self._decide(source, [source.directives.parting(found[0].at, found[1].at)])
                return found[0]
        return None

    def _behind(self, name: str) -> frozenset[str]:
        """The name, and those that it leads to if it is a macro."""
        if name not in self._expansions:
            found, pending = {name}, [name]
            while pending:
                macro = self.macro(pending.pop())
                new = _names(macro.body) - found if macro else frozenset()
                found |= new
                pending += new
            self._expansions[name] = frozenset(found)
        return self._expansions[name]

    @cached_property
    def _code(self) -> list[tuple[Chunk, frozenset[str]]]:
        """The chunks that may hold a function, each with all the names that it leads to."""
        found = []
        for chunk in self.source.chunks:
            text = self.source.code[chunk.start:chunk.end]
            if chunk.body >= 0 or re.match(r"\s*(static\s+)?\w+\s*\(", text):
                names = _names(text)
                macros = names & self._homes["defines"].keys()
                found.append((chunk, names.union(*map(self._behind, macros))))
        return found

    def functions(self, wanted: re.Pattern[str]) -> Iterator[Function]:
        """The file's functions and trace events whose text, or a macro in it, matches."""
        hiding = {name for name in frozenset().union(*(words for _, words in self._code)) & self._homes["defines"].keys()
                  if (macro := self.macro(name)) and wanted.search(macro.body)}
        for chunk, words in self._code:
            if not words.isdisjoint(hiding) or wanted.search(self.source.code, chunk.start, chunk.end):
                yield from self._chunk_functions(chunk)

    def mentions(self, names: Iterable[str]) -> bool:
        return any(not words.isdisjoint(names) for _, words in self._code)

    def users_of(self, names: set[str]) -> Iterator[Function]:
        """The file's functions that mention one of those names, themselves or through a macro."""
        for chunk, words in self._code:
            if not words.isdisjoint(names):
                yield from self._chunk_functions(chunk)

    def _chunk_functions(self, chunk: Chunk) -> list[Function]:
        if chunk.body >= 0 or _EVENT.match(self.source.code, chunk.start):
            return list(filter(None, [self._function(self.source, chunk)]))
        if chunk not in self._made_by_macros:
            self._made_by_macros[chunk] = list(self._functions_of_macro(chunk))
        return self._made_by_macros[chunk]

    def _functions_of_macro(self, chunk: Chunk) -> Iterator[Function]:
        parser = self._parser(self.source, tokenize(self.source.code, chunk.start, chunk.end))
        opened = [index for index, token in enumerate(parser.tokens) if token.text == "{" and parser.tokens[index - 1].text == ")"]
        try:
            while opened and parser.index < opened[-1]:
                start = parser.index
                with contextlib.suppress(ParseError):
                    parser.declaration()
                    continue
                parser.index = start
                yield self._parse_function(parser, True)
        except ParseError as error:
            parser.errors.append(error)
        self._doubt_errors(parser.errors)

    @staticmethod
    def _parse_function(parser: Parser, local: bool) -> Function:
        static = parser.peek() == "static"
        head = parser.function_head()
        parser.index -= not head.name
        while parser.peek() != "{":
            parser.take()
        parameters = head.type.members or []
        parser.variables.update(parameter.name for parameter in parameters)
        body = parser.block()
        return Function(head.name, head.at, parameters, body, head.type.to or UNKNOWN, static, local, bool(parser.errors))

    def _function(self, source: Source, chunk: Chunk) -> Function | None:
        key = (source, chunk.start)
        if key not in self._functions:
            tokens = tokenize(source.code, chunk.start, chunk.end)
            parser = self._parser(source, tokens if chunk.body >= 0 else _event_as_function(tokens))
            try:
                self._functions[key] = self._parse_function(parser, source is self.source)
            except ParseError as error:
                self._functions[key] = None
                parser.errors.append(error)
            directives, start = source.directives, tokens[0].at
            self._decide(source, [*(each for at, each in directives.clashes if start < at < chunk.end),
                                  *(choice.taken_if for choice in directives.choices
                                    if start < choice.middle < choice.end <= chunk.end and choice not in parser.forked)])
            if source is self.source:
                self._doubt_errors(parser.errors)
        return self._functions[key]


def _event_as_function(tokens: list[Token]) -> list[Token]:
    """Rewrite a trace event as a function, whose __entry points to the event's record."""
    at = tokens[0].at

    def words(text: str) -> list[Token]:
        return [Token(token.text, at, True) for token in tokenize(text)]

    def part(name: str) -> list[Token]:
        index = next((i for i, token in enumerate(tokens) if token.text == name), -1)
        end = split_arguments(tokens, index + 1)[1] if index >= 0 else 0
        return tokens[index + 2:end - 1] if end else []

    record, entry = [], part("TP_STRUCT__entry")
    for index, token in enumerate(entry):
        fields = split_arguments(entry, index + 1)[0] if token.text in ("__field", "__array") else []
        if len(fields) >= 2:
            length = words("[") + fields[2] + words("]") if len(fields) > 2 else []
            record += fields[0] + fields[1] + length + words(";")
    return (words(f"void {EVENT_NAME}(") + part("TP_PROTO") + words(") { struct {") + record +
            words("} *__entry;") + part("TP_fast_assign") + words("; trace_condition(") + part("TP_CONDITION") +
            words("); trace_print(") + part("TP_printk") + words("); }"))
