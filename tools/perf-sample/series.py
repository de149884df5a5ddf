#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Export the series, and maintain its patches, for the base that BASE or KSRC selects."""
import argparse
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from scripts.definitions import load_base_source
from scripts.files import read_text
from scripts.patches import (APPLY_COMMAND, SERIES, Patch, StagingTree, get_touched_paths,
                             load_patches, print_warnings)
from scripts.paths import BUILD, ROOT
from scripts.process import fail, run_command
from scripts.sets import format_cover_letter, load_dependencies
from scripts.settings import get_base_version, get_env, get_env_choice
from scripts.source import get_release, prepare_base_tree

EDIT_DIRECTORY = BUILD / "edit"
# Holds the path of the edit.patch that "save" writes.
EDIT_TARGET_FILE = EDIT_DIRECTORY / ".git/target"


def find_patch(prefix: str) -> Patch:
    matches = sorted(SERIES.glob(f"*/{Path(prefix).name}*"))
    if len(matches) != 1:
        fail(f"{prefix} matches {len(matches)} patches in {SERIES.relative_to(ROOT)}, expected 1")
    return Patch(matches[0], get_base_version())


def set_git_identity() -> None:
    """Use git's configured user as the author, or else the author of the last commit."""
    for key, placeholder in ("name", "%an"), ("email", "%ae"):
        value = subprocess.run(["git", "config", f"user.{key}"], cwd=ROOT, text=True,
                               stdout=subprocess.PIPE).stdout
        value = value or run_command("git", "log", "-1", f"--format={placeholder}", cwd=ROOT)
        for role in "AUTHOR", "COMMITTER":
            os.environ.setdefault(f"GIT_{role}_{key.upper()}", value.strip())


def commit_all(staging: StagingTree, message: str) -> None:
    staging.run_git("add", "--all", "--force")
    staging.run_git("commit", "-q", "--allow-empty", "--cleanup=whitespace", "-m", message)


def write_cover_letter(directory: Path, subject: str, body: str) -> None:
    # git am stops at a mail without a diff, so the cover letter must not match *.patch.
    letter = (directory / "0000-cover-letter.patch").rename(directory / "0000-cover-letter.txt")
    letter.write_text(read_text(letter).replace("*** SUBJECT HERE ***", subject)
                      .replace("*** BLURB HERE ***", body), "utf-8")


def select_patches(set_name: str) -> tuple[list[Patch], list[Patch]]:
    """Return the patches that the set @set_name needs, and its own. "" selects the series."""
    patches = load_patches(get_base_version())
    if not set_name:
        return [], patches
    required_sets = load_dependencies()[set_name]
    return ([patch for patch in patches if patch.set_name in required_sets],
            [patch for patch in patches if patch.set_name == set_name])


def export_series(_: argparse.Namespace) -> None:
    set_name = get_env_choice("SET", load_dependencies(), "") if get_env("SET") else ""
    prerequisites, patches = select_patches(set_name)
    base_tree, output_directory = prepare_base_tree(), BUILD / "series" / set_name
    subject, body = format_cover_letter(set_name, get_release(base_tree))
    shutil.rmtree(output_directory, ignore_errors=True)
    with tempfile.TemporaryDirectory() as directory:
        staging = StagingTree(Path(directory), base_tree,
                              get_touched_paths(prerequisites + patches))
        for patch in prerequisites:
            staging.apply_patch(patch)
        set_git_identity()
        commit_all(staging, "base")
        for patch in patches:
            staging.apply_patch(patch)
            commit_all(staging, patch.message or fail(f"{patch.name} has no message"))
        print_warnings(staging.warnings)
        if staging.warnings and get_env("FORCE") != "1":
            fail("port these changes and run 'series.py hash PATCH', or set FORCE=1")
        staging.run_git("format-patch", "-q", "--cover-letter", "--no-signature", "--patience",
                        f"-{len(patches)}", "-o", output_directory)
    write_cover_letter(output_directory, subject, body)
    print(f"{len(patches)} patches for Linux {get_base_version()} and a cover letter "
          f"in {output_directory.relative_to(ROOT)}")
    if prerequisites:
        print("Apply these sets first:", *load_dependencies()[set_name])


def edit_patch(args: argparse.Namespace) -> None:
    patch = find_patch(args.patch)
    patches = [earlier for earlier in load_patches(get_base_version())
               if earlier.name < patch.name and (earlier.in_stock or not patch.in_stock)] + [patch]
    shutil.rmtree(EDIT_DIRECTORY, ignore_errors=True)
    EDIT_DIRECTORY.mkdir(parents=True)
    staging = StagingTree(EDIT_DIRECTORY, prepare_base_tree(),
                          get_touched_paths(patches) + args.paths)
    target = (patch.directory if args.all_bases else patch.base_directory) / "edit.patch"
    patch.edits = [] if args.all_bases else [edit for edit in patch.edits if edit != target]
    for current in patches:
        staging.apply_patch(current)
    staging.run_git("add", "--all", "--force")
    EDIT_TARGET_FILE.write_text(str(target))
    if read_text(target):
        subprocess.run([*APPLY_COMMAND, "--reject", target], cwd=EDIT_DIRECTORY)
    print("Change the files in build/edit, then run 'series.py save'")


def save_edit(_: argparse.Namespace) -> None:
    target = Path(read_text(EDIT_TARGET_FILE) or fail("run 'series.py edit PATCH' first"))
    diff = run_command("git", "diff", "--no-color", "--no-ext-diff", "--src-prefix=a/",
                       "--dst-prefix=b/", "-U2", cwd=EDIT_DIRECTORY)
    target.parent.mkdir(exist_ok=True)
    target.write_text("".join(line for line in diff.splitlines(keepends=True)
                              if not line.startswith("index ")), "utf-8")
    print(f"Wrote {target.relative_to(ROOT)}")


def update_hashes(args: argparse.Namespace) -> None:
    list_file = find_patch(args.patch).base_directory / "removed-definitions"
    if not list_file.exists():
        fail(f"{list_file.relative_to(ROOT)} does not exist")
    base_tree = prepare_base_tree()
    lines = read_text(list_file).splitlines()
    for index, line in enumerate(lines):
        if line.strip() and line[0] != "#":
            path, kind, name, *_ = line.split()
            digest = load_base_source(base_tree / path).hash_definition(kind, name)
            lines[index] = f"{path} {kind} {name} {digest}"
    list_file.write_text("".join(f"{line}\n" for line in lines))


def print_paths(_: argparse.Namespace) -> None:
    print(*get_touched_paths(load_patches(get_base_version())), sep="\n")


def print_sets(_: argparse.Namespace) -> None:
    for name, required_sets in load_dependencies().items():
        print(name, *required_sets)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    command = commands.add_parser("export", help="write build/series, or only the set SET")
    command.set_defaults(handler=export_series)
    command = commands.add_parser("sets", help="list each set, followed by those that it needs")
    command.set_defaults(handler=print_sets)
    command = commands.add_parser("paths", help="list the files that the series adds or changes")
    command.set_defaults(handler=print_paths)
    command = commands.add_parser("edit", help="check out a patch's edit.patch in build/edit")
    command.add_argument("patch")
    command.add_argument("paths", nargs="*", help="additional files of the base")
    command.add_argument("--all-bases", action="store_true", help="the edit.patch of all bases")
    command.set_defaults(handler=edit_patch)
    command = commands.add_parser("save", help="write the changes in build/edit to edit.patch")
    command.set_defaults(handler=save_edit)
    command = commands.add_parser("hash", help="update the hashes in a patch's removed-definitions")
    command.add_argument("patch")
    command.set_defaults(handler=update_hashes)
    args = parser.parse_args()
    args.handler(args)


if __name__ == "__main__":
    main()
