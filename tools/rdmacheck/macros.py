# SPDX-License-Identifier: GPL-2.0
"""Macro expansion. Every token keeps the place of the macro's use."""
from __future__ import annotations

from typing import Callable

from .parser import ATTRIBUTES, QUALIFIERS
from .source import Macro, Token

Lookup = Callable[[str], "Macro | None"]
MAX_TOKENS = 400_000
_STATEMENTS = frozenset("if for while switch return sizeof typeof __typeof__ case else do".split())


class TooLarge(Exception):
    """A macro that grows without reasonable bound."""


def split_arguments(tokens: list[Token], start: int) -> tuple[list[list[Token]], int]:
    """The arguments of the list that opens at start, and the index after it, or 0."""
    arguments: list[list[Token]] = [[]]
    depth = 0
    for index in range(start, len(tokens)):
        text = tokens[index].text
        depth += (text == "(") - (text == ")")
        if not depth:
            return arguments, index + 1
        if text == "," and depth == 1:
            arguments.append([])
        elif index > start:
            arguments[-1].append(tokens[index])
    return [], 0


def _bind(macro: Macro, arguments: list[list[Token]], use: Token) -> dict[str, list[Token]]:
    bound = {}
    for index, name in enumerate(macro.parameters or ()):
        if name.endswith("..."):
            rest: list[Token] = []
            for argument in arguments[index:]:
                rest += [Token(",", use.at, True), *argument]
            bound[name[:-3] or "__VA_ARGS__"] = rest[1:]
        else:
            bound[name] = arguments[index] if index < len(arguments) else []
    return bound


def _substitute(macro: Macro, bound: dict[str, list[Token]], use: Token,
                expand_argument: Callable[[list[Token]], list[Token]]) -> list[Token]:
    body = macro.words
    out: list[Token] = []
    for index, text in enumerate(body):
        before, after = body[index - 1] if index else "", body[index + 1:index + 2]
        if text in ("#", "##"):
            continue
        pieces = bound.get(text, [Token(text, use.at, True)])
        if before == "#":
            pieces = [Token('""', use.at, True)]
        elif before == "##" and out and out[-1].text == ",":
            out = out if pieces else out[:-1]
        elif before == "##" and out and pieces and bound.get(body[index - 2]) != []:
            pieces = [Token(out.pop().text + pieces[0].text, use.at, True), *pieces[1:]]
        elif text in bound and after != ["##"]:
            pieces = expand_argument(pieces)
        out += pieces
    return out


def expand(tokens: list[Token], lookup: Lookup, active: frozenset[str] = frozenset()) -> list[Token]:
    out: list[Token] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        index += 1
        macro = None if token.text in active else lookup(token.text)
        bound: dict[str, list[Token]] = {}
        if macro and macro.parameters is not None:
            opens = index < len(tokens) and tokens[index].text == "("
            arguments, end = split_arguments(tokens, index) if opens else ([], 0)
            if end and len(arguments) >= len([name for name in macro.parameters if "..." not in name]):
                bound, index = _bind(macro, arguments, token), end
            else:
                macro = None
        if not macro:
            out.append(token)
            continue
        body = _substitute(macro, bound, token, lambda argument: expand(argument, lookup, active))
        out += expand(body, lookup, active | {token.text})
        if len(out) > MAX_TOKENS:
            raise TooLarge(f"the macro {token.text} expands to too much")
    return out


def as_plain_c(tokens: list[Token], is_typedef: Callable[[str], bool]) -> str:
    """Expanded code as text, with the kernel's macros that are syntax spelt as plain C."""
    words = [token.text for token in tokens] + [""]
    out, index, depth = ["void body(void)"] if words[0] == "{" else [], 0, 0
    while index < len(tokens):
        word = words[index]
        starts = depth > 0 and words[index - 1] in (";", "{", "}", ")", ":", "else", "static")
        named = word.isidentifier() and word not in _STATEMENTS and words[index + 1] == "("
        end = split_arguments(tokens, index + 1)[1] if starts and named else 0
        if word in (*ATTRIBUTES, "_Generic") and words[index + 1] == "(":
            out += ["generic"] * (word == "_Generic")
            index = split_arguments(tokens, index + 1)[1] or index + 1
        elif end and words[index - 1] == "static":
            out[-1], index = "static int declared", end
        elif end and words[end:end + 2] == ["=", "{"]:
            out, index = [*out, "int declared[]"], end
        elif end and ("for_each" in word or words[end] == "{" or words[end].isidentifier()):
            out, index = [*out, "while (iterates)"], end
        else:
            word = "int" if words[index + 1] == ")" and words[index - 1] in ("(", "__force") and is_typedef(word) else word
            depth += (word == "{") - (word == "}")
            out += [] if word in QUALIFIERS else [word + "\n" * (word in ";{}")]
            index += 1
    return " ".join(out)
