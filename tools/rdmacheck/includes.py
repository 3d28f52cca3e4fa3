# SPDX-License-Identifier: GPL-2.0
"""Finding the headers that a file includes."""
from __future__ import annotations

import os
import re
from functools import lru_cache
from typing import NamedTuple

from . import commands, project
from .source import Source, load_header

KERNEL_VARIABLE = "MLX5_BACKPORT_KERNEL_SOURCE"
_KERNEL_FOLDERS = ("include", "include/uapi", "arch/x86/include", "arch/x86/include/uapi")
# The rules know what matters of these headers' macros and functions by name.
_GENERIC = re.compile(r"/arch/\w+/include/|/include/(uapi/)?(linux/(?!mlx|sunrpc)|asm|trace/|vdso/|net/)")
# A kernel's source lacks these until it is built.
_GENERATED = ("asm/", "uapi/asm/", "generated/", "linux/version.h")


class Closure(NamedTuple):
    sources: list[Source]  # the file and all that it includes, nearest first
    missing: list[str]  # the headers that were not found, as written; the quoted ones come first


@lru_cache(maxsize=None)
def is_generic(path: str) -> bool:
    top = project.own_kernel(path)
    return bool(top and os.path.isfile(f"{top}/include/linux/types.h") and _GENERIC.search(path, len(top)))


@lru_cache(maxsize=None)
def is_interface(path: str) -> bool:
    """Is it one of the headers that a kernel gives all its drivers?"""
    top = project.own_kernel(path)
    return bool(top and path.startswith((f"{top}/include/", f"{top}/arch/")))


@lru_cache(maxsize=None)
def _search_path(folder: str, given: tuple[str, ...]) -> tuple[str, ...]:
    """A vendor's tree has some headers of its own, and leaves the rest to the kernel."""
    above = project.ancestors(folder)
    kernels = filter(None, [above[-1], os.environ.get(KERNEL_VARIABLE)])
    found = [f"{os.path.abspath(top)}/{name}" for top in kernels if project.is_kernel(top) for name in _KERNEL_FOLDERS]
    nearby = [f"{parent}{name}" for parent in above[:-1][:4] for name in ("", "/include")]
    return tuple(path for path in dict.fromkeys([*given, *found, *nearby]) if os.path.isdir(path))


@lru_cache(maxsize=None)
def _header(folder: str, name: str) -> Source | None:
    path = os.path.join(folder, name)
    if ".." in name.split("/"):
        path = os.path.realpath(path) if os.path.isfile(path) else os.path.normpath(path)
    try:
        return load_header(os.path.normpath(path)) if os.path.isfile(path) else None
    except OSError:
        return None


def _find(includer: str, quoted: bool, name: str, folders: tuple[str, ...]) -> Source | None:
    here = os.path.dirname(includer)
    header = next(filter(None, (_header(folder, name) for folder in (*[here] * quoted, *folders))), None)
    if not header and name.startswith(("asm/", "uapi/asm/")):
        return _find(includer, False, name.replace("asm/", "asm-generic/", 1), folders)
    if header or is_interface(includer) or name.startswith(_GENERATED):
        return header
    # The includer may be a link to where its headers are.
    here = os.path.dirname(os.path.realpath(includer))
    path = project.nearest_header(here, name)
    return (_header(here, name) if quoted else None) or (_header("/", path) if path else None)


@lru_cache(maxsize=8192)
def _included(source: Source, folders: tuple[str, ...]) -> Closure:
    found = Closure([], [])
    for name, quoted, next_ in source.includes:
        own = next((index for index, folder in enumerate(folders) if f"{folder}/{name}" == source.path), -1) if next_ else -1
        header = _find(source.path, quoted and not next_, name, folders[own + 1:])
        if header:
            found.sources.append(header)
        elif not is_interface(source.path) and not name.startswith(_GENERATED):
            found.missing.append(f'"{name}"' if quoted else f"<{name}>")
    return found


def closure(source: Source, includer: Source | None = None) -> Closure:
    """A header that does not include all that it needs gets the rest from a file that includes it."""
    compiled = includer or source
    flags = commands.flags(compiled.path)
    folders = _search_path(os.path.dirname(compiled.path), flags.folders)
    sources = list(dict.fromkeys([source, compiled]))
    seen, missing = {each.path for each in sources}, []
    if flags.prelude:
        sources.append(Source(f"{compiled.path}, compiled", os.fsencode(flags.prelude).decode("latin-1")))
    for current in sources:
        direct = _included(current, folders)
        missing += direct.missing
        for header in direct.sources:
            if header.path not in seen:
                seen.add(header.path)
                sources.append(header)
    return Closure(sources, sorted(dict.fromkeys(missing), key=lambda name: name[0]))


def includer_of(header: str) -> Source | None:
    """The first C file of its module that includes it, directly or not."""
    for path in project.module_files(os.path.dirname(header)):
        source = _header("/", path)
        if source and any(each.path == header for each in closure(source).sources):
            return source
    return None
