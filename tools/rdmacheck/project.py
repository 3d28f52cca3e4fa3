# SPDX-License-Identifier: GPL-2.0
"""The project round a file: its top folder, its headers, and the other files of its module."""
from __future__ import annotations

import os
from functools import lru_cache
from typing import Iterator

_MAKEFILES = ("Kbuild", "Makefile")
_MARKS = (*_MAKEFILES, "configure.ac", "CMakeLists.txt", "dkms.conf", "COPYING", "compile_commands.json", ".git")
# Whatever lies about in these, they are no project's.
_SHARED = ("/", "/tmp", "/var/tmp", "/usr/src", "/home", os.path.expanduser("~"))


def is_kernel(folder: str) -> bool:
    return any(os.path.isfile(f"{folder}/include/{name}") for name in ("linux/types.h", "rdma/ib_verbs.h"))


def _has(folder: str, names: tuple[str, ...]) -> bool:
    return any(os.path.exists(f"{folder}/{name}") for name in names)


@lru_cache(maxsize=None)
def ancestors(folder: str) -> tuple[str, ...]:
    """The folder and those above it, up to the top of a kernel tree."""
    parent = os.path.dirname(folder)
    return (folder,) if parent == folder or is_kernel(folder) else (folder, *ancestors(parent))


def own_kernel(path: str) -> str | None:
    top = ancestors(os.path.dirname(os.path.abspath(path)))[-1]
    return top if is_kernel(top) else None


@lru_cache(maxsize=None)
def folders_to_top(folder: str) -> tuple[str, ...]:
    """The folder and those above it in its project, whose top is a repository's or else the highest with a build file."""
    above, top = ancestors(folder), 0
    for index, parent in enumerate(above):
        if parent in _SHARED:
            break
        if is_kernel(parent) or _has(parent, _MARKS):
            top = index
        if _has(parent, (".git",)):
            break
    return above[:top + 1]


def _walk(top: str) -> Iterator[tuple[str, list[str], list[str]]]:
    for folder, inner, files in os.walk(top):
        inner[:] = sorted(name for name in inner if not name.startswith(".") and folder not in _SHARED)
        yield folder, inner, sorted(files)


@lru_cache(maxsize=None)
def _headers(top: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for folder, inner, files in _walk(top):
        if folder == top and is_kernel(top):
            inner[:] = set(inner) - {"arch", "scripts", "tools"}
        for name in files:
            if name.endswith(".h"):
                found.setdefault(name, []).append(f"{folder}/{name}")
    return found


@lru_cache(maxsize=None)
def nearest_header(folder: str, name: str) -> str | None:
    """What an -I of the project's build would find: the header of that name which is the closest to the folder."""
    paths = _headers(folders_to_top(folder)[-1]).get(os.path.basename(name), [])
    ranked = [(-len(os.path.commonpath([folder, path])), path.count("/"), path) for path in paths if path.endswith(f"/{name}")]
    return min(ranked)[2] if ranked else None


@lru_cache(maxsize=None)
def module_files(folder: str) -> tuple[str, ...]:
    """The C files that the nearest Kbuild or Makefile is in charge of. Without one, the folder's own."""
    home = next((parent for parent in folders_to_top(folder) if _has(parent, _MAKEFILES) and not is_kernel(parent)), None)
    found: list[str] = []
    for parent, inner, files in _walk(home or folder):
        inner[:] = [name for name in inner if home and not _has(f"{parent}/{name}", _MAKEFILES)]
        found += [f"{parent}/{name}" for name in files if name.endswith(".c")]
    return tuple(filter(os.path.isfile, found))
