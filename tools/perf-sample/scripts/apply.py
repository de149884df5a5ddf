# SPDX-License-Identifier: GPL-2.0
"""Apply the series to the tree that KSRC names: all of it, or nothing."""
import contextlib
import shutil
import signal
import tempfile
from pathlib import Path

from scripts.patches import StagingTree, get_touched_paths, load_patches, print_warnings
from scripts.process import fail
from scripts.settings import get_base_version, get_env, get_source_directory


def install_files(staging_directory: Path, tree: Path, paths: list[str]) -> None:
    """Copy @paths to temporary names in @tree, then rename them. Roll back if a copy fails."""
    with contextlib.ExitStack() as rollback:
        for path in paths:
            for directory in reversed((tree / path).parents):
                if not directory.exists():
                    directory.mkdir()
                    rollback.callback(directory.rmdir)
            rollback.callback((tree / f"{path}.perf-sample").unlink, missing_ok=True)
            shutil.copy(staging_directory / path, tree / f"{path}.perf-sample")
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
        rollback.pop_all()
    for path in paths:
        (tree / f"{path}.perf-sample").replace(tree / path)


def main() -> None:
    tree = get_source_directory() or fail("no kernel tree to patch; usage: make apply KSRC=DIR")
    patches = load_patches(get_base_version())
    paths = get_touched_paths(patches)
    for patch in patches:
        for path in patch.files:
            if (tree / path).exists():
                fail(f"{tree} has {path}, which the series adds: is it patched already?")
        for path in (*patch.removed_definitions, *patch.get_edited_paths()):
            if not (tree / path).is_file() and not any(path in other.files for other in patches):
                fail(f"{tree} lacks {path}, which the series changes")
    with tempfile.TemporaryDirectory() as directory:
        staging = StagingTree(Path(directory), tree, paths)
        for patch in patches:
            staging.apply_patch(patch)
        print_warnings(staging.warnings)
        if staging.warnings and get_env("FORCE") != "1":
            fail(f"{len(staging.warnings)} definitions that the series removes were modified in "
                 f"KSRC={tree}; port the changes, or set FORCE=1 to discard them")
        try:
            install_files(staging.directory, tree, paths)
        except OSError as error:
            fail(f"cannot write {error.filename2 or error.filename}: {error.strerror}")
    print(f"Applied {len(patches)} patches to {tree}: {len(paths)} files")


if __name__ == "__main__":
    main()
