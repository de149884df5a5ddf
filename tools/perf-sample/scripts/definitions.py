# SPDX-License-Identifier: GPL-2.0
"""Find C definitions by name, so that a patch can remove them without quoting them."""
import functools
import re
from collections import defaultdict
from pathlib import Path

from scripts.files import compute_digest, read_text
from scripts.process import run_command

# The kinds of definition that ctags does not have
PATTERNS_BY_KIND = {
    # Every ".name = ...," in the file's tables
    "initializer": r"^\t+\.%s\s*=(?s:.*?),$",
    # A selftest's TEST(name), TEST_F(fixture, name) or the like, with its comment
    "test": r"^(?:/\*.*\n(?: \*.*\n)*)?TEST\w*\((?:\w+, )?%s[,)](?s:.*?)^}$",
}


def find_first_line(lines: list[str], kind: str, index: int) -> int:
    """Return the index of the first line, including the return type and a leading comment."""
    while (kind != "macro" and index and lines[index - 1].strip() and lines[index - 1][0] != "#"
           and not lines[index - 1].rstrip().endswith((";", "}", "*/"))):
        index -= 1
    if index and lines[index - 1].rstrip().endswith("*/"):
        comment_start = next(n for n in range(index - 1, -1, -1) if "/*" in lines[n])
        if lines[comment_start].startswith("/*"):
            return comment_start
    return index


def find_last_line(lines: list[str], kind: str, index: int) -> int:
    """Return the index of the last line, including the semicolon and an EXPORT_SYMBOL()."""
    while kind not in ("function", "macro") and ";" not in lines[index]:
        index += 1
    return index + "".join(lines[index + 1:index + 2]).startswith("EXPORT_SYMBOL")


class SourceFile:
    """A C file and its definitions. A name can have several, in #ifdef branches."""

    def __init__(self, path: Path) -> None:
        self.lines = read_text(path).splitlines(keepends=True)
        self.tags: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
        for tag in run_command("ctags", "--quiet", "--options=NONE", "--language-force=C",
                               "--kinds-C=dfgpsuvx", "-x",
                               "--_xformat=%K %N %n %{end} %n", path).splitlines():
            kind, name, start, end, *_ = tag.split()
            self.tags[kind, name].append((int(start) - 1, int(end) - 1))

    def find_lines(self, kind: str, name: str) -> list[int]:
        """Return the indices of the lines of every definition of @name."""
        if kind in PATTERNS_BY_KIND:
            text = "".join(self.lines)
            return [text.count("\n", 0, match.start()) + n
                    for match in re.finditer(PATTERNS_BY_KIND[kind] % name, text, re.M)
                    for n in range(match[0].count("\n") + 1)]
        return [n for start, end in sorted(self.tags[kind, name])
                for n in range(find_first_line(self.lines, kind, start),
                               find_last_line(self.lines, kind, end) + 1)]

    def hash_definition(self, kind: str, name: str) -> str:
        return compute_digest(*(self.lines[n] for n in self.find_lines(kind, name)))

    def remove_definitions(self, names: list[tuple[str, str]]) -> str:
        """Return the text without the definitions @names, which are (kind, name) pairs."""
        removed_lines = {n for kind, name in names for n in self.find_lines(kind, name)}
        kept_lines: list[str] = []
        for n, line in enumerate(self.lines):
            if n - 1 in removed_lines and line == "\n" and kept_lines[-1:] == ["\n"]:
                removed_lines.add(n)
            if n not in removed_lines:
                kept_lines.append(line)
        return "".join(kept_lines).rstrip("\n") + "\n"


load_base_source = functools.cache(SourceFile)
