# SPDX-License-Identifier: GPL-2.0
"""Apply the series to a copy of the base, and print the directory of that source tree.

The copy consists of hard links to the base tree. A file is replaced only when its content
changes, so that kbuild rebuilds only what depends on it.
"""
import filecmp
import json
import shutil
import tempfile
from pathlib import Path

from scripts.files import compute_digest, lock_path, read_text
from scripts.patches import Patch, StagingTree, get_touched_paths, load_patches, print_warnings
from scripts.process import run_command
from scripts.settings import get_base_version, get_kernel_variant
from scripts.source import get_stamp_path, prepare_base_tree

# JSON: the base tree's stamp ("origin"), the files that differ from it ("paths"), the digests
# of the applied patches ("patches") and StagingTree.warnings ("warnings")
STATE_FILE = ".series-state"


def sync_file(target: Path, source: Path) -> None:
    """Make @target equal to @source, or delete it. Never write through its hard link."""
    if source.exists() and target.exists() and filecmp.cmp(source, target, shallow=False):
        return
    target.unlink(missing_ok=True)
    if source.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)


def save_state(tree: Path, state: dict[str, list[str]]) -> None:
    (tree / f"{STATE_FILE}.new").write_text(json.dumps(state))
    (tree / f"{STATE_FILE}.new").replace(tree / STATE_FILE)


def update_tree(tree: Path, base_tree: Path, patches: list[Patch]) -> list[str]:
    """Make @tree equal to @base_tree with @patches applied, and return the warnings."""
    state = json.loads(read_text(tree / STATE_FILE) or "{}")
    origin = [read_text(get_stamp_path(base_tree))]
    if state.get("origin") != origin:
        shutil.rmtree(tree, ignore_errors=True)
        run_command("cp", "-al", base_tree, tree)
        state = {"paths": []}
    expected_digests = [patch.get_digest() for patch in patches]
    if state.get("patches") != expected_digests:
        paths = get_touched_paths(patches)
        dirty_paths = sorted({*paths, *state["paths"]})
        with tempfile.TemporaryDirectory() as directory:
            staging = StagingTree(Path(directory), base_tree, dirty_paths)
            for patch in patches:
                staging.apply_patch(patch)
            # If the loop below is interrupted, the next run synchronizes dirty_paths again.
            save_state(tree, {"origin": origin, "paths": dirty_paths})
            for path in dirty_paths:
                sync_file(tree / path, staging.directory / path)
        state = {"origin": origin, "paths": paths, "patches": expected_digests,
                 "warnings": staging.warnings}
        save_state(tree, state)
    return list(state["warnings"])


def get_tree_digest(tree: Path) -> str:
    return compute_digest(read_text(tree / STATE_FILE))


def prepare_patched_tree() -> Path:
    patches = load_patches(get_base_version(), get_kernel_variant())
    base_tree = prepare_base_tree()
    tree = base_tree.with_name(f"{base_tree.name}-{get_kernel_variant()}")
    with lock_path(tree):
        print_warnings(update_tree(tree, base_tree, patches))
    return tree


if __name__ == "__main__":
    print(prepare_patched_tree())
