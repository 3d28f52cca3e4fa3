# SPDX-License-Identifier: GPL-2.0
"""What compile_commands.json says of how a file is compiled."""
from __future__ import annotations

import json
import os
import re
import shlex
from functools import lru_cache
from typing import NamedTuple

from .project import folders_to_top

NAME = "compile_commands.json"
MAX_BYTES = 512 << 20
_OPTION = re.compile(r"(-I|-iquote|-isystem|-idirafter|-include|-imacros|-D|-U)(.*)", re.S)


class Unreadable(Exception):
    """The file is no compilation database."""


class Flags(NamedTuple):
    folders: tuple[str, ...] = ()  # where headers are looked for
    prelude: str = ""  # -D and -include, as directives


class _Command(NamedTuple):
    folder: str
    words: str | list[str]


def _command(entry: object, home: str) -> tuple[str, _Command]:
    if not isinstance(entry, dict):
        raise ValueError("an entry is not an object")
    file, folder, words = entry.get("file"), entry.get("directory"), entry.get("arguments", entry.get("command"))
    if not (isinstance(file, str) and isinstance(folder, str) and isinstance(words, (str, list)) and
            (isinstance(words, str) or all(isinstance(word, str) for word in words))):
        raise ValueError("an entry lacks its file, its directory or its command")
    folder = os.path.join(home, folder)
    return os.path.realpath(os.path.join(folder, file)), _Command(folder, words)


@lru_cache(maxsize=None)
def _database(path: str) -> dict[str, _Command]:
    """By file. A folder stands for its first file, since headers have no commands of their own."""
    try:
        if os.path.getsize(path) > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES >> 20} MiB")
        with open(path, "rb") as file:
            entries = json.load(file)
        if not isinstance(entries, list):
            raise ValueError("it is not a list of commands")
        commands = dict(_command(entry, os.path.dirname(path)) for entry in reversed(entries))
    except (OSError, ValueError, RecursionError) as error:
        raise Unreadable(f"cannot read {path}: {error}. Make it again, or move it away.") from None
    return {**{os.path.dirname(file): command for file, command in commands.items()}, **commands}


@lru_cache(maxsize=None)
def database_for(folder: str) -> dict[str, _Command]:
    paths = (f"{parent}/{place}{NAME}" for parent in folders_to_top(folder) for place in ("", "build/"))
    return next((_database(path) for path in paths if os.path.isfile(path)), {})


def flags(path: str) -> Flags:
    database, real = database_for(os.path.dirname(path)), os.path.realpath(path)
    command = database.get(real) or database.get(os.path.dirname(real))
    if not command:
        return Flags()
    try:
        words = iter(shlex.split(command.words) if isinstance(command.words, str) else command.words)
    except ValueError as error:
        raise Unreadable(f"cannot read its command in {NAME}: {error}. Make that again, or move it away.") from None
    folders, forced, macros = [], [], {}
    for option in filter(None, map(_OPTION.fullmatch, words)):
        value = option[2] or next(words, "")
        name, assigned, body = value.partition("=")
        if option[1] == "-D":
            macros[name] = f"#define {name} {body if assigned else 1}\n"
        elif option[1] == "-U":
            macros[name] = ""
        elif option[1] in ("-include", "-imacros"):
            beside = os.path.join(command.folder, value)
            forced.append(f'#include "{beside if os.path.isfile(beside) else value}"\n')
        else:
            folders.append(os.path.normpath(os.path.join(command.folder, value)))
    return Flags(tuple(folders), "".join([*macros.values(), *forced]))
