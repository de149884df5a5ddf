# SPDX-License-Identifier: GPL-2.0
"""The ordered list of patches, and how each one changes the base.

The trees that are built and the exported series both come from StagingTree.apply_patch().
"""
import re
import shutil
import subprocess
import sys
from pathlib import Path

from scripts.definitions import SourceFile, load_base_source
from scripts.files import compute_digest, read_list_file, read_text
from scripts.packages import install_packages
from scripts.paths import ROOT, TOOLS
from scripts.process import fail, run_command

SERIES = TOOLS / "series"
COMPAT = TOOLS / "compat"
# With --unidiff-zero, a hunk can omit its trailing context where that belongs to another set.
APPLY_COMMAND = ("git", "apply", "--quiet", "-C1", "--unidiff-zero", "--whitespace=nowarn")


def find_files(pattern: str, *roots: Path) -> dict[str, Path]:
    """Map each relative path that matches @pattern to its file in the last of @roots with one."""
    return {str(file.relative_to(root)): file
            for root in roots for file in sorted(root.glob(pattern)) if file.is_file()}


def load_definitions(*list_files: Path) -> dict[str, list[list[str]]]:
    """Map each PATH of the lines "PATH KIND NAME..." to the other words of its lines."""
    definitions: dict[str, list[list[str]]] = {}
    for line in (line for list_file in list_files for line in read_list_file(list_file)):
        path, *definition = line.split()
        definitions.setdefault(path, []).append(definition)
    return definitions


class Patch:
    """A directory series/SET/NNN-name, as it applies to one base.

    message               the commit message
    files                 patterns of the files to add, from the repository or compat/BASE
    deferred-definitions  a line "PATH KIND NAME" for each definition to omit from those files,
                          until a later patch lists the file again
    edit.patch            changes to files that exist already, or that the patch adds
    stock                 if present, KERNEL=stock includes the patch
    BASE/                 any of these but stock, for that base only, and
    removed-definitions   with a line "PATH KIND NAME HASH..." for each definition to remove
    """

    def __init__(self, directory: Path, base: str) -> None:
        self.name = directory.name
        self.set_name = directory.parent.name
        self.directory = directory
        self.base_directory = directory / base
        directories = directory, self.base_directory
        self.in_stock = (directory / "stock").exists()
        self.message = (read_text(self.base_directory / "message")
                        or read_text(directory / "message"))
        self.edits = [path / "edit.patch" for path in directories if read_text(path / "edit.patch")]
        self.removed_definitions = load_definitions(self.base_directory / "removed-definitions")
        self.deferred_definitions = load_definitions(
            *(path / "deferred-definitions" for path in directories))
        self.files: dict[str, Path] = {}
        for pattern in (line for path in directories for line in read_list_file(path / "files")):
            self.files |= find_files(pattern, ROOT, COMPAT / base) or fail(
                f"{self.name}/files lists {pattern}, which matches no file for Linux {base}")

    def is_in_variant(self, variant: str) -> bool:
        """Return True if the kernel that KERNEL=@variant selects has this patch."""
        return self.in_stock or variant == "patched" or variant == self.set_name == "fixes"

    def get_edited_paths(self) -> list[str]:
        return [path for edit in self.edits
                for path in re.findall(r"^diff --git a/(\S+) ", read_text(edit), re.M)]

    def get_paths(self) -> list[str]:
        return [*self.removed_definitions, *self.files, *self.get_edited_paths()]

    def get_digest(self) -> str:
        return compute_digest(
            repr(self.removed_definitions), repr(self.deferred_definitions),
            *map(read_text, self.edits),
            *(compute_digest(path, file.read_bytes()) for path, file in self.files.items()))


def load_patches(base: str, variant: str = "patched") -> list[Patch]:
    """Return the patches that change @base, in the order of their numbers across all sets."""
    patches = [Patch(directory, base)
               for directory in sorted(SERIES.glob("*/[0-9]*"), key=lambda path: path.name)]
    return [patch for patch in patches if patch.get_paths() and patch.is_in_variant(variant)]


def get_touched_paths(patches: list[Patch]) -> list[str]:
    return sorted({path for patch in patches for path in patch.get_paths()})


def print_warnings(warnings: list[str]) -> None:
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)


def is_hunk_ambiguous(hunk: str, text: str) -> bool:
    """Return True if git must reduce the context of @hunk, and it then fits @text twice."""
    lines = [line[1:] + "\n" for line in hunk.splitlines()[1:] if line[:1] in (" ", "-")]
    return "".join(lines) not in text and text.count("\n" + "".join(lines[1:-1])) > 1


class StagingTree:
    """A git work tree in @directory that has only the files @paths of @base_tree."""

    def __init__(self, directory: Path, base_tree: Path, paths: list[str]) -> None:
        install_packages("git", "universal-ctags")
        self.directory = directory
        self.base_tree = base_tree
        # One for each removed definition whose hash in @base_tree is not a listed one
        self.warnings: list[str] = []
        self.run_git("init", "-q")
        for path in paths:
            if (base_tree / path).is_file():
                self.add_file(path, base_tree / path)

    def run_git(self, *arguments: str | Path) -> str:
        return run_command("env", "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1",
                           "git", *arguments, cwd=self.directory)

    def add_file(self, path: str, file: Path) -> None:
        (self.directory / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, self.directory / path)

    def remove_definitions(self, patch: Patch, path: str) -> None:
        source = SourceFile(self.directory / path)
        for kind, name, *reviewed_hashes in patch.removed_definitions[path]:
            if not source.find_lines(kind, name):
                fail(f"{patch.name} removes {kind} {name}, which {path} does not define")
            base_hash = load_base_source(self.base_tree / path).hash_definition(kind, name)
            if base_hash not in reviewed_hashes:
                self.warnings.append(f"{path}: {kind} {name}, which {patch.name} replaces, "
                                     "has changed in the base")
        definitions = [(kind, name) for kind, name, *_ in patch.removed_definitions[path]]
        (self.directory / path).write_text(source.remove_definitions(definitions), "utf-8")

    def defer_definitions(self, patch: Patch, path: str) -> None:
        source = SourceFile(self.directory / path)
        definitions = [(kind, name) for kind, name in patch.deferred_definitions[path]]
        for kind, name in definitions:
            if not source.find_lines(kind, name):
                fail(f"{patch.name} defers {kind} {name}, which {path} does not define")
        (self.directory / path).write_text(source.remove_definitions(definitions), "utf-8")

    def trim_makefile(self, path: str, file: Path) -> None:
        """Omit each object of @path whose source, next to @file, a later patch adds."""
        makefile = self.directory / path

        def is_deferred(name: str) -> bool:
            source = re.sub(r"\.o$", ".c", name)
            return (file.parent / source).exists() and not (makefile.parent / source).exists()

        def trim_line(match: re.Match[str]) -> str:
            names = [name for name in match[2].split() if not is_deferred(name)]
            if names == match[2].split():
                return match[0]
            return f"{match[1]}{' '.join(names)}\n" if names else ""

        text = re.sub(r"^(obj-\S+\s+\S+\s+)(.*)\n", trim_line, read_text(makefile), flags=re.M)
        makefile.write_text(text.rstrip() + "\n", "utf-8")

    def apply_edit(self, edit: Path) -> None:
        for diff in re.split(r"^diff --git a/", read_text(edit), flags=re.M)[1:]:
            path = diff.split()[0]
            for hunk in re.split(r"^(?=@@ )", diff, flags=re.M)[1:]:
                if is_hunk_ambiguous(hunk, read_text(self.directory / path)):
                    fail(f"{edit.relative_to(ROOT)}: the hunk {hunk.splitlines()[0]} fits "
                         f"several places of {self.base_tree / path}; move it to a base's edit")
        if subprocess.run([*APPLY_COMMAND, edit], cwd=self.directory).returncode:
            fail(f"{edit.relative_to(ROOT)} does not apply to {self.base_tree}")

    def apply_patch(self, patch: Patch) -> None:
        for path in patch.removed_definitions:
            self.remove_definitions(patch, path)
        for path, file in patch.files.items():
            self.add_file(path, file)
        for path in patch.deferred_definitions:
            self.defer_definitions(patch, path)
        for path, file in patch.files.items():
            if file.name == "Makefile":
                self.trim_makefile(path, file)
        for edit in patch.edits:
            self.apply_edit(edit)
