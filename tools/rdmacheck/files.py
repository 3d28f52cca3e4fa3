# SPDX-License-Identifier: GPL-2.0
"""The files that a scan is asked for, and the kernel headers to read them with."""
from __future__ import annotations

import glob
import os
import re
from typing import Iterator

from .project import is_kernel
from .source import MAX_BYTES


def under(top: str, closed: list[OSError]) -> Iterator[str]:
    """The C files in a folder, through symbolic links. Those that need no link come first, and hidden folders are left out."""
    tops, seen = [top], set()
    for each in tops:
        for folder, inner, files in os.walk(each, onerror=closed.append):
            real = os.path.realpath(folder)
            if real in seen:
                inner.clear()
                continue
            seen.add(real)
            inner[:] = sorted(name for name in inner if not name.startswith("."))
            # A link to a folder above would bring in all that is beside this one.
            tops += [path for path in (os.path.join(folder, name) for name in inner)
                     if os.path.islink(path) and os.path.commonpath([real, os.path.realpath(path)]) != os.path.realpath(path)]
            for name in sorted(files):
                path = os.path.join(folder, name)
                # A link that leads nowhere may have been a folder.
                if (name.endswith((".c", ".h", ".inc")) and not name.endswith(".mod.c")) or ("." not in name and not os.path.exists(path)):
                    yield path


def obstacle(path: str) -> str:
    """Why the file cannot be read as C, if so."""
    try:
        if not os.path.exists(path) and os.path.islink(path):
            return f"it is a symbolic link to {os.readlink(path)}, which is not there"
        if not os.path.isfile(path):
            return "it is not a regular file"
        if os.path.getsize(path) > MAX_BYTES:
            return f"it is over {MAX_BYTES >> 20} MiB, the limit for one file"
        with open(path, "rb") as file:
            start = file.read(4096)
    except OSError as error:
        return str(error.strerror)
    return "it is not text" if b"\0" in start and start[:2] not in (b"\xff\xfe", b"\xfe\xff") else ""


def with_headers(folder: str) -> str | None:
    """A split build keeps its headers in a second folder, which its Makefile names."""
    candidates = [folder, f"{folder}/source"]
    if os.path.isfile(f"{folder}/Makefile"):
        with open(f"{folder}/Makefile", encoding="latin-1") as makefile:
            candidates += re.findall(r"^include (/.*)/Makefile$", makefile.read(4096), re.M)
    return next((path for path in candidates if is_kernel(path)), None)


def installed_headers() -> str | None:
    """Those of the running kernel, or else the newest."""
    installed = sorted(glob.glob("/lib/modules/*/build") + glob.glob("/usr/src/linux-headers-*"),
                       key=lambda path: [int(part) for part in re.findall(r"\d+", path)], reverse=True)
    return next(filter(None, map(with_headers, [f"/lib/modules/{os.uname().release}/build", *installed])), None)
