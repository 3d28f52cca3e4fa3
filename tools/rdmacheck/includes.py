# SPDX-License-Identifier: GPL-2.0
"""Finding the headers that a file includes."""
from __future__ import annotations

import os
import re
from functools import lru_cache

from .source import Source, load_header

KERNEL_VARIABLE = "MLX5_BACKPORT_KERNEL_SOURCE"
_KERNEL_FOLDERS = ("include", "include/uapi", "arch/x86/include", "arch/x86/include/uapi")
# The rules know what matters of these headers' macros and functions by name.
_GENERIC = re.compile(r"/arch/\w+/include/|/include/(uapi/)?(linux/(?!mlx|sunrpc)|asm|trace/|vdso/|net/)")


def is_kernel(folder: str) -> bool:
    return any(os.path.isfile(f"{folder}/include/{name}") for name in ("linux/types.h", "rdma/ib_verbs.h"))


@lru_cache(maxsize=4096)
def is_generic(source: Source) -> bool:
    return bool(_GENERIC.search(source.path))


@lru_cache(maxsize=None)
def _ancestors(folder: str) -> tuple[str, ...]:
    """The folder and those above it, up to the top of a kernel tree."""
    parent = os.path.dirname(folder)
    return (folder,) if parent == folder or is_kernel(folder) else (folder, *_ancestors(parent))


def own_kernel(path: str) -> str | None:
    top = _ancestors(os.path.dirname(os.path.abspath(path)))[-1]
    return top if is_kernel(top) else None


@lru_cache(maxsize=None)
def _search_path(folder: str) -> tuple[str, ...]:
    """A vendor's tree has some headers of its own, and leaves the rest to the kernel."""
    ancestors = _ancestors(folder)
    kernels = [ancestors[-1], os.environ.get(KERNEL_VARIABLE) or os.environ.get("srctree") or "."]
    found = [f"{os.path.abspath(top)}/{name}" for top in kernels if is_kernel(top) for name in _KERNEL_FOLDERS]
    nearby = [f"{parent}{name}" for parent in ancestors[:-1][:4] for name in ("", "/include")]
    return tuple(path for path in dict.fromkeys(found + nearby) if os.path.isdir(path))


@lru_cache(maxsize=None)
def _header(folder: str, name: str) -> Source | None:
    path = os.path.normpath(os.path.join(folder, name))
    try:
        return load_header(path) if os.path.isfile(path) else None
    except OSError:
        return None


@lru_cache(maxsize=None)
def _first(folders: tuple[str, ...], name: str) -> Source | None:
    return next(filter(None, (_header(folder, name) for folder in folders)), None)


def closure(source: Source) -> list[Source]:
    """The file and all that it includes, nearest first. A missing header is passed over."""
    folders = _search_path(os.path.dirname(source.path))
    found, seen = [source], {source.path}
    for current in found:
        here = os.path.dirname(current.path)
        for quoted, name in current.includes:
            header = (quoted and _header(here, name)) or _first(folders, name)
            if header and header.path not in seen:
                seen.add(header.path)
                found.append(header)
    return found
