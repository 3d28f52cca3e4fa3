# SPDX-License-Identifier: GPL-2.0
"""A forgiving parser for kernel C, after macro expansion."""
from __future__ import annotations

import re
from typing import Protocol

from .choices import Statement, fork
from .directives import Assumption, Choice
from .source import Source, Token
from .syntax import UNKNOWN, Declarator, Enumerator, Node, Type

_LEVELS = ["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"]
_PRECEDENCE = {op: level for level, ops in enumerate(_LEVELS, 1) for op in ops.split()}
_ASSIGNMENTS = frozenset("= += -= *= /= %= &= |= ^= <<= >>=".split())
_STORAGE = frozenset(("static", "extern", "typedef"))
QUALIFIERS = frozenset(
    "const volatile register inline __inline __inline__ restrict __restrict noinline asmlinkage notrace "
    "__always_inline __maybe_unused __always_unused __used __init __exit __initdata __initconst __user "
    "__iomem __rcu __percpu __force __bitwise __must_check __cold __weak __read_mostly __ro_after_init "
    "__nonstring __extension__ __private __noreturn __pure __visible __net_init __net_exit __ref "
    "__randomize_layout noinline_for_stack __attribute_const__".split())
ATTRIBUTES = frozenset(
    "__attribute__ __aligned __section __counted_by __counted_by_le __counted_by_be __free __cleanup "
    "__printf __must_hold __acquires __releases __cond_acquires __alloc_size asm __asm__ "
    "__context_unsafe __must_hold_shared __must_not_hold __acquires_shared __releases_shared __guarded_by".split())
_SIZES = {"char": 1, "_Bool": 1, "bool": 1, "void": 1, "short": 2, "long": 8, "double": 8,
          "int": 4, "float": 4, "signed": 4, "__signed__": 4, "unsigned": 4}
_FIXED_WIDTH = re.compile(r"(?:__)?(?:[us]|[bl]e|u?int|sum)(8|16|32|64)(?:_t)?$")
_TYPE_WORDS = frozenset(("struct", "union", "enum", "typeof", "__typeof__", "__typeof", "__auto_type", "auto"))
_AUTO = Type("unknown")
_KEYWORDS = frozenset("return goto case else do sizeof break continue default".split())


class ParseError(Exception):
    def __init__(self, token: Token) -> None:
        super().__init__(f"unexpected '{token.text or 'end'}'")
        self.at = token.at


class Scope(Protocol):
    def is_typedef(self, name: str) -> bool: ...
    def typedef(self, name: str) -> Type: ...


def _is_name(text: str) -> bool:
    return text[:1].isalpha() or text[:1] == "_"


def _alignment(attributes: str) -> int | None:
    asked = re.search(r"(?<![a-z])aligned(?![a-z]) ?(?:__ ?)?(?:\( (\d+) \))?", attributes)
    return 1 if not asked else int(asked[1]) if asked[1] else 64 if "cacheline" in attributes else None


class Parser:
    def __init__(self, tokens: list[Token], scope: Scope, source: Source) -> None:
        end = tokens[-1].at if tokens else 0
        self.tokens = tokens + [Token("", end)] * 4
        self.index, self.scope, self.source = 0, scope, source
        self.variables: set[str] = set()
        self.errors: list[ParseError] = []
        self.forked: set[Choice] = set()
        self.undecided: list[Assumption] = []  # each leads to one of several members of the same name

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.index + ahead].text

    def take(self) -> Token:
        token = self.tokens[self.index]
        if not token.text:
            raise ParseError(token)
        self.index += 1
        return token

    def accept(self, text: str) -> bool:
        found = self.tokens[self.index].text == text
        self.index += found
        return found

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise ParseError(self.tokens[self.index])

    def skip_group(self) -> str:
        depth, words = 0, []
        while True:
            words.append(self.take().text)
            depth += (words[-1] in "({[") - (words[-1] in ")}]")
            if depth <= 0:
                return " ".join(words)

    def skip_statement(self) -> None:
        while self.peek() not in ("}", "", ";"):
            if self.skip_group().endswith("}") and self.peek() not in (",", ";", ")"):
                return
        self.accept(";")

    # Declarations

    def attributes(self) -> str:
        words = ""
        while True:
            text = self.peek()
            if text in ATTRIBUTES and self.peek(1) == "(":
                words += self.take().text + self.skip_group()
            elif text in QUALIFIERS or text == "__packed" or text.startswith("____cacheline"):
                words += self.take().text
            else:
                return words

    def starts_type(self, ahead: int = 0) -> bool:
        text = self.peek(ahead)
        if text in _SIZES or text in _TYPE_WORDS or text in _STORAGE or text in QUALIFIERS:
            return True
        return text not in self.variables and _is_name(text) and \
            (self.scope.is_typedef(text) or bool(_FIXED_WIDTH.match(text)))

    def starts_declaration(self) -> bool:
        """Two names in a row, or "name *name =", declare even if the type is unknown."""
        first, second = self.peek(), self.peek(1)
        if self.starts_type():
            return second not in (".", "->", "=", ":", "[")
        return _is_name(first) and first not in _KEYWORDS and \
            (_is_name(second) or (second == "*" and self.peek(3) in ("=", ";", ",")))

    def is_unknown_qualifier(self) -> bool:
        """A name before a type can only be a macro, such as one that the build defines as "const" or as nothing."""
        following = self.peek(1)
        return _is_name(self.peek()) and not self.starts_type() and self.peek() not in _KEYWORDS and \
            (following in _SIZES or following in _TYPE_WORDS or following in _STORAGE or
             (self.starts_type(1) and following not in QUALIFIERS and (_is_name(self.peek(2)) or self.peek(2) == "*")))

    def specifiers(self) -> tuple[Type, str]:
        found: Type | None = None
        storage, words = "", []
        while True:
            self.attributes()
            text = self.peek()
            if text in _STORAGE:
                storage = self.take().text
            elif text in _SIZES:
                words.append(self.take().text)
            elif found or words or not _is_name(text):
                break
            elif self.is_unknown_qualifier():
                self.take()
            else:
                found = self.named_type()
        if words:
            size = next((_SIZES[word] for word in words if _SIZES[word] != 4), 4)
            return Type("int", " ".join(words), size=size), storage
        if not found:
            raise ParseError(self.tokens[self.index])
        return found, storage

    def named_type(self) -> Type:
        token = self.take()
        width = _FIXED_WIDTH.match(token.text)
        if token.text in ("struct", "union", "enum"):
            return self.tagged_type(token)
        if width:
            return Type("int", token.text, size=int(width[1]) // 8)
        if token.text in ("__auto_type", "auto"):
            return _AUTO
        if token.text.strip("_") == "typeof":
            self.expect("(")
            inner = self.operand_or_type()
            self.expect(")")
            return inner.type if inner.op == "type" and inner.type else Type("typeof", length=inner)
        return self.scope.typedef(token.text)

    def tagged_type(self, keyword: Token) -> Type:
        attributes = self.attributes()
        result = Type(keyword.text, self.take().text if _is_name(self.peek()) else "")
        if not self.accept("{"):
            return result
        if result.kind == "enum":
            result.values = self.enumerators()
        else:
            result.members = self.members(result)
            self.note_conditionals(result.members, keyword.at)
        self.expect("}")
        attributes += self.attributes()
        result.packed = "packed" in attributes
        result.aligned = _alignment(attributes)
        return result

    def note_conditionals(self, members: list[Declarator], start: int) -> None:
        directives = self.source.directives
        seen: dict[str, int] = {}
        for item in members:
            item.conditional = directives.is_open(item.at, start)
            if item.conditional and item.name and not item.bits:
                self.undecided += filter(None, [directives.parting(seen.setdefault(item.name, item.at), item.at)])

    def enumerators(self) -> list[Enumerator]:
        values = []
        while self.peek() != "}":
            name = self.take().text
            if self.peek() == "(":
                self.skip_group()
            values.append(Enumerator(name, self.conditional_expression() if self.accept("=") else None))
            self.accept(",")
        return values

    def members(self, owner: Type) -> list[Declarator]:
        members: list[Declarator] = []
        while self.peek() not in ("}", ""):
            start = self.index
            try:
                members += [] if self.accept(";") else self.declaration()
            except ParseError:
                owner.damaged = True
                self.index = start
                self.skip_statement()
        return members

    def declarator(self, base: Type) -> Declarator:
        while self.attributes() or self.peek() == "*":
            base = Type("pointer", to=base) if self.accept("*") else base
        result = Declarator("", base, self.tokens[self.index].at)
        inner = None
        if self.peek() == "(" and self.peek(1) == "*":
            inner = self.index + 1
            self.skip_group()
        elif _is_name(self.peek()):
            result.name = self.take().text
        result.type = self.suffixes(base)
        if inner:
            after, self.index = self.index, inner
            result = self.declarator(result.type)
            self.index = after
        result.aligned = _alignment(self.attributes())
        return result

    def suffixes(self, base: Type) -> Type:
        if self.accept("["):
            length = None if self.peek() == "]" else self.expression()
            self.expect("]")
            return Type("array", to=self.suffixes(base), length=length)
        if not self.accept("("):
            return base
        parameters = []
        while not self.accept(")"):
            if not self.accept("...") and not self.accept(","):
                parameters.append(self.declarator(self.specifiers()[0]))
        for parameter in parameters:
            if parameter.type.kind == "array":
                parameter.type = Type("pointer", to=parameter.type.to)
        return Type("function", to=base, members=[p for p in parameters if p.name])

    def declaration(self) -> list[Declarator]:
        base, storage = self.specifiers()
        result = []
        while True:
            item = self.declarator(base)
            item.storage = storage
            self.variables.add(item.name if storage != "typedef" else "")
            if self.accept(":"):
                item.bits = self.conditional_expression()
            if self.accept("="):
                item.initial = self.initializer()
                if item.type is _AUTO:
                    item.type = Type("typeof", length=Node("=", item.at, [item.initial]))
            result.append(item)
            if not self.accept(","):
                self.expect(";")
                return result

    def initializer(self) -> Node:
        at = self.tokens[self.index].at
        if not self.accept("{"):
            return self.assignment()
        items = []
        while not self.accept("}"):
            items.append(self.designated())
            self.accept(",")
        return Node("list", at, items)

    def designated(self) -> Node:
        """A "designate" node has a member's name or an index, and then what follows it."""
        at = self.tokens[self.index].at
        if self.accept("."):
            name = self.take().text
            return Node("designate", at, [self.designated()], name)
        if self.accept("["):
            index = self.conditional_expression()
            if self.accept("..."):
                index = Node("...", at, [index, self.conditional_expression()])
            self.expect("]")
            return Node("designate", at, [self.designated(), index])
        self.accept("=")
        return self.initializer()

    # Expressions

    def operand_or_type(self) -> Node:
        at = self.tokens[self.index].at
        if (self.starts_type() and self.peek(1) not in (".", "->")) or self.is_unknown_qualifier():
            return Node("type", at, type=self.declarator(self.specifiers()[0]).type)
        if self.peek() in (",", ")"):
            return Node("name", at)
        # The arguments of a macro that was not expanded can be anything.
        return self.block() if self.peek() == "{" else self.assignment()

    def expression(self) -> Node:
        node = self.assignment()
        while self.peek() == ",":
            node = Node(",", self.take().at, [node, self.assignment()])
        return node

    def assignment(self) -> Node:
        node = self.conditional_expression()
        if self.peek() not in _ASSIGNMENTS:
            return node
        token = self.take()
        return Node(token.text, token.at, [node, self.initializer() if self.peek() == "{" else self.assignment()],
                    expanded=token.expanded)

    def conditional_expression(self) -> Node:
        node = self.binary(1)
        if self.peek() != "?":
            return node
        at = self.take().at
        chosen = node if self.peek() == ":" else self.expression()
        self.expect(":")
        return Node("?:", at, [node, chosen, self.assignment()])

    def binary(self, least: int) -> Node:
        node = self.unary()
        while _PRECEDENCE.get(self.peek(), 0) >= least:
            token = self.take()
            right = self.binary(_PRECEDENCE[token.text] + 1)
            node = Node(token.text, token.at, [node, right], expanded=token.expanded)
        return node

    def is_cast(self) -> bool:
        if self.peek() != "(":
            return False
        if self.starts_type(1):
            return self.peek(2) not in (".", "->")
        unknown = _is_name(self.peek(1)) and self.peek(1) not in self.variables and self.peek(1) not in _KEYWORDS
        return unknown and (self.peek(2) in _TYPE_WORDS or self.peek(2) in _SIZES or
                            (self.peek(2), self.peek(3)) in (("*", ")"), (")", "{")) or
                            (self.peek(2) == ")" and self.peek(3).replace("_", "a").isalnum()))

    def unary(self) -> Node:
        text, at = self.peek(), self.tokens[self.index].at
        if text in ("&", "*", "-", "+", "!", "~", "++", "--", "&&"):
            self.take()
            return Node("pre " + text, at, [self.unary()])
        if self.accept("sizeof"):
            if not self.is_cast():
                return Node("sizeof", at, [self.unary()])
            return Node("sizeof", at, [Node("type", at, type=self.parenthesized_type())])
        if not self.is_cast():
            return self.postfix(self.primary())
        target = self.parenthesized_type()
        if self.peek() == "{":
            return self.postfix(Node("cast", at, [self.initializer()], type=target))
        return Node("cast", at, [self.unary()], type=target)

    def parenthesized_type(self) -> Type:
        self.expect("(")
        result = self.declarator(self.specifiers()[0]).type
        self.expect(")")
        return result

    def primary(self) -> Node:
        token = self.take()
        if token.text == "(":
            node = self.block() if self.peek() == "{" else self.expression()
            self.expect(")")
            return node
        if token.text[0] == '"' or (_is_name(token.text) and self.peek()[:1] == '"'):
            text = token.text
            while self.peek()[:1] == '"' or _is_name(self.peek()):
                text += self.take().text
                if self.peek() == "(":
                    self.skip_group()
            return Node("string", token.at, text=text.replace('""', ""))
        if token.text[0].isdigit() or token.text[0] == "'":
            return Node("number", token.at, text=token.text)
        if not _is_name(token.text):
            raise ParseError(token)
        if token.text == "_Generic":
            self.skip_group()
        return Node("name", token.at, text=token.text, expanded=token.expanded)

    def call(self, callee: Node) -> Node:
        self.expect("(")
        node = Node("call", callee.at, [callee], expanded=callee.expanded)
        while not self.accept(")"):
            node.kids.append(self.operand_or_type())
            if self.peek() != ")":
                self.expect(",")
        return node

    def postfix(self, node: Node) -> Node:
        while True:
            text, at = self.peek(), self.tokens[self.index].at
            if text in (".", "->"):
                self.take()
                member = self.take()
                node = Node(text, member.at, [node], member.text)
            elif self.accept("["):
                node = Node("[]", at, [node, self.expression()])
                self.expect("]")
            elif text == "(":
                node = self.call(node)
            elif text[:1] == '"' and node.op == "call":
                node = self.primary()
            elif text in ("++", "--"):
                node = Node("post " + self.take().text, at, [node])
            else:
                return node

    # Statements

    def block(self) -> Node:
        at = self.take().at
        statements = []
        while not self.accept("}"):
            start = self.index
            try:
                node = self.statement()
                statements.append(Statement(self.tokens[start].at, self.tokens[self.index - 1].at, node))
            except ParseError as error:
                if not self.peek():
                    raise
                self.errors.append(error)
                self.index = start
                self.skip_statement()
        for choice in self.source.directives.choices:
            if at < choice.start and choice.end <= self.tokens[self.index - 1].at and (forked := fork(statements, choice)) is not None:
                statements = forked
                self.forked.add(choice)
        return Node("block", at, [statement.node for statement in statements])

    def condition(self) -> Node:
        self.expect("(")
        node = self.expression()
        self.expect(")")
        return node

    def for_loop(self, at: int) -> Node:
        """A loop's children are its test, its body and its step."""
        self.expect("(")
        first, empty = self.statement(), Node("block", at)
        test = empty if self.peek() == ";" else self.expression()
        self.expect(";")
        step = empty if self.peek() == ")" else self.expression()
        self.expect(")")
        return Node("block", at, [first, Node("loop", at, [test, self.statement(), step])])

    def statement(self) -> Node:
        text, at = self.peek(), self.tokens[self.index].at
        empty = Node("block", at)
        if text == "{":
            return self.block()
        if self.accept(";"):
            return empty
        if self.accept("if"):
            return Node("if", at, [self.condition(), self.statement(),
                                   self.statement() if self.accept("else") else empty])
        if self.accept("switch"):
            return Node("switch", at, [self.condition(), self.statement()])
        if self.accept("while"):
            return Node("loop", at, [self.condition(), self.statement(), empty])
        if self.accept("for"):
            return self.for_loop(at)
        if self.accept("do"):
            body = self.statement()
            self.expect("while")
            node = Node("loop", at, [empty, body, self.condition()])
            self.accept(";")
            return node
        return self.simple_statement(text, at)

    def simple_statement(self, text: str, at: int) -> Node:
        if self.accept("case") or self.accept("default"):
            node = Node("case", at, [] if self.peek() == ":" else [self.conditional_expression()])
            if self.accept("..."):
                node.kids = [Node("...", at, [node.kids[0], self.conditional_expression()])]
            self.expect(":")
            return node
        if _is_name(text) and self.peek(1) == ":":
            self.index += 2
            return Node("label", at, text=text)
        if text in ("return", "goto", "break", "continue"):
            self.take()
            node = Node(text, at, [] if self.peek() == ";" else [self.expression()])
            self.expect(";")
            return node
        declaring_macro = text == "static" and self.peek(2) == "(" and not self.starts_type(1)
        if text.strip("_") == "asm" or declaring_macro:
            self.skip_statement()
            return Node("block", at)
        if self.starts_declaration():
            return Node("declare", at, declares=self.declaration())

        iterates = "for_each" in text and self.peek(1) == "("
        node = self.call(self.primary()) if iterates else self.expression()
        if node.op == "call" and self.peek() not in (";", "}"):
            # An iterator, such as list_for_each_entry().
            return Node("loop", at, [node, self.statement(), Node("block", at)], "iterator")
        if self.peek() != "}":
            self.expect(";")
        return node

    def function_head(self) -> Declarator:
        """Names that are neither types nor attributes may come before the function's own."""
        while True:
            start = self.index
            try:
                base, storage = self.specifiers()
                head = self.declarator(base)
                if head.type.kind == "function":
                    head.storage = storage
                    return head
            except ParseError:
                pass
            self.index = start
            if self.take().text == "{":
                return Declarator("", Type("function", to=UNKNOWN, members=[]), self.tokens[start].at)
