# SPDX-License-Identifier: GPL-2.0
"""Macro expansion. Every token keeps the place of the macro's use."""
from __future__ import annotations

from typing import Callable

from .source import Macro, Token

Lookup = Callable[[str], "Macro | None"]
MAX_TOKENS = 400_000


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
            pieces = [Token('"#"', use.at, True)]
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
