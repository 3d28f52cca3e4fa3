#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""usage: check_links.py FOLDER

Check the links of every Markdown page under FOLDER. Each must name a file or folder
inside it, and its #anchor a heading of that page. Links to other sites are not followed.
Exits 1 if a link is broken, and 2 if there is no link to check.
"""
import functools
import os
import re
import sys
from pathlib import Path
from urllib.parse import unquote

CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(?:(?!\n\n).)+?(?<!`)\1(?!`)", re.S)
LINK = re.compile(r"""\]\(\s*(?:<([^>]*)>|([^)\s]*))  # [text](target)
                    | ^\ {0,3}\[[^]^]+\]:\ +<?([^\s>]+)  # [name]: target
                    | \b(?:href|src)="([^"]*)"
                    """, re.M | re.X)


def prose(page):
    """The page with each line of a code block made empty, so that line numbers hold."""
    lines = []
    fence = None
    margin = 0  # Where the text of the current list item starts.
    for line in page.read_text(encoding="utf-8").expandtabs(4).splitlines():
        text = line.lstrip()
        indent = len(line) - len(text)
        starts_block = not lines or not lines[-1]
        if fence:
            fence = None if text.startswith(fence) else fence
            line = ""
        elif not text or (starts_block and indent >= margin + 4):
            line = ""
        elif opening := re.match(r"```+(?=[^`]*$)|~~~+", text):
            fence, line = opening[0], ""
        elif item := re.match(r" *([-*+]|\d+\.) +", line):
            margin = item.end()
        elif starts_block and indent < margin:
            margin = 0
        lines.append(line)
    return "\n".join(lines)


@functools.lru_cache(maxsize=None)
def anchors(page):
    """The anchors that GitHub and GitLab give a page. A repeated heading gets a number."""
    text = prose(page)
    found = set(re.findall(r'<a (?:name|id)="([^"]+)"', text))
    for heading in re.findall(r"^#{1,6} +(.*?)(?: +#+)? *$", text, re.M):
        words = re.sub(r"\]\([^)]*\)", "", heading).lower()
        anchor = base = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        repeats = 0
        while anchor in found:
            repeats += 1
            anchor = f"{base}-{repeats}"
        found.add(anchor)
    return found


def links(page):
    """Each link that is not to another site, as its line number and its target."""
    text = CODE_SPAN.sub(lambda span: "code" + "\n" * span[0].count("\n"), prose(page))
    for link in LINK.finditer(text):
        target = link[link.lastindex]
        if not re.match(r"[a-z][a-z0-9+.-]*:|//", target):
            yield text.count("\n", 0, link.start()) + 1, target


def fault(top, page, target):
    """What is wrong with a link, or None."""
    name, _, anchor = (unquote(part) for part in target.partition("#"))
    path = (page.parent / name).resolve() if name else page
    if not target:
        return "the link is empty"
    if name.startswith("/") or top not in (path, *path.parents):
        return "it leads out of the folder"
    if not path.exists():
        return "there is no such file"
    if anchor and (path.suffix != ".md" or anchor not in anchors(path)):
        return "there is no such heading"
    return None


def pages(top):
    """A symbolic link is left out: the page that it names is checked in its own place."""
    for folder, folders, files in os.walk(top):
        unwanted = (".git", "build", "dist") if Path(folder) == top else ()
        folders[:] = sorted(name for name in folders if name not in unwanted)
        for name in sorted(files):
            if name.endswith(".md") and not Path(folder, name).is_symlink():
                yield Path(folder, name)


def main():
    if len(sys.argv) != 2:
        print(__doc__, file=sys.stderr)
        return 2
    top = Path(sys.argv[1]).resolve()
    checked = broken = 0
    for page in pages(top):
        for line, target in links(page):
            checked += 1
            if why := fault(top, page, target):
                broken += 1
                print(f"{page.relative_to(top)}:{line}: {target}: {why}")
    print(f"{checked} links in {sys.argv[1]}, {broken} broken")
    return 1 if broken else 0 if checked else 2


if __name__ == "__main__":
    sys.exit(main())
