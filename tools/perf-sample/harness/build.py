# SPDX-License-Identifier: GPL-2.0
"""Usage: python3 -m harness.build SLOT

Build the harness image of the kernel that BASE, KSRC, KERNEL and FLAVOUR select, and print its
path. SLOT, from 1 to 3, selects its address range.
Only the kernel objects that the fixture lists are compiled: see kernel/harness.h.
"""
import os
import re
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from scripts.files import compute_digest, lock_path, read_text
from scripts.kbuild import ENVIRONMENT, Flavour, build_kernel
from scripts.paths import ROOT, TOOLS
from scripts.process import fail, get_cpu_count, run_command
from scripts.settings import get_base_version, get_kernel_variant
from scripts.tree import get_tree_digest, prepare_patched_tree

HARNESS = TOOLS / "harness"
# Enough for any variable. A multiple of the page size would map all of them to one cache set.
UNDEFINED_SYMBOL_SIZE = 16384 + 64
# The fixture runs before the calls to __fentry__ are replaced, so it must have none.
FTRACE_FLAGS = ("-pg", "-mfentry", "-mrecord-mcount")


def list_fixture_sources() -> list[Path]:
    return sorted([*HARNESS.glob("kernel/*.c"), *HARNESS.glob(f"kernel/{get_base_version()}/*.c")])


def list_kernel_objects(tree: Path) -> list[str]:
    """Return the objects of `tree` that match the fixture's "Links:" lines."""
    patterns = {word for source in list_fixture_sources()
                for line in re.findall(r"^ \* Links: (.*)", read_text(source), re.M)
                for word in line.split()}
    return sorted({str(path.relative_to(tree).with_suffix(".o")) for pattern in patterns
                   for path in tree.glob(pattern.removesuffix(".o") + ".[cS]")})


def compile_fixture(object_directory: Path) -> list[str]:
    """Compile the fixture with the flags of kernel/events/core.c, which include ccache."""
    saved_command = read_text(object_directory / "kernel/events/.core.o.cmd").split(" := ", 1)[1]
    command = [word for word in shlex.split(saved_command.split(" -c -o ")[0])
               if not word.startswith("-Wp,") and word not in FTRACE_FLAGS]
    fixture_directory = os.path.relpath(HARNESS / "kernel", object_directory)
    # reader.h includes these libc headers; the kernel's headers define all that it uses of them.
    for header in ("errno.h", "stddef.h", "stdint.h", "string.h"):
        (object_directory / "harness" / header).touch()
    command += ["-I..", f"-I{fixture_directory}", f"-I{fixture_directory}/{get_base_version()}",
                "-idirafterharness",
                *(f"-idirafter{os.path.relpath(ROOT / path, object_directory)}"
                  for path in ("tools/lib", "include/uapi", "include")),
                f"-DHARNESS_STOCK={int(get_kernel_variant() != 'patched')}",
                # Keep the tests and the benchmark cases in source order.
                "-fno-toplevel-reorder",
                # Only objtool's list of sites could patch a jump to the return thunk.
                "-mfunction-return=keep", "-Werror", "-g0"]

    def compile_source(source: Path) -> str:
        target = f"harness/{'-'.join(source.relative_to(HARNESS).with_suffix('.o').parts)}"
        run_command(*command, "-c", "-o", target, os.path.relpath(source, object_directory),
                    cwd=object_directory)
        return target

    with ThreadPoolExecutor(get_cpu_count()) as pool:
        return list(pool.map(compile_source, list_fixture_sources()))


def list_symbols(object_directory: Path, files: list[str], nm_types: str) -> set[str]:
    output = run_command("nm", "--portability", *files, cwd=object_directory)
    return set(re.findall(rf"^(\S+) [{nm_types}] ", output, re.M))


def link_image(object_directory: Path, fixture_objects: list[str], kernel_objects: list[str],
               slot: int) -> None:
    run_command("ld", "-r", "-z", "noexecstack", "-o", "harness/linked.o", *kernel_objects,
                cwd=object_directory)
    referenced = list_symbols(object_directory, fixture_objects, "Uw")
    run_command("objcopy", *(f"--globalize-symbol={name}" for name in referenced),
                "harness/linked.o", cwd=object_directory)

    inputs = [*fixture_objects, "harness/linked.o"]
    undefined = (list_symbols(object_directory, inputs, "U")
                 - list_symbols(object_directory, inputs, "ABDRTVW")
                 - set(re.findall(r"(\w+) = ", read_text(HARNESS / "image.lds"))))
    (object_directory / "harness/missing.lds").write_text(
        "".join(f". += {UNDEFINED_SYMBOL_SIZE}; {name} = .;\n" for name in sorted(undefined))
        + f". += {UNDEFINED_SYMBOL_SIZE};\n")
    run_command("ld", "-z", "noexecstack", "--no-warn-rwx-segments", "--allow-multiple-definition",
                f"--defsym=harness_address={slot << 28}", "-Lharness", "-T", HARNESS / "image.lds",
                "-o", f"harness/image{slot}", *inputs, cwd=object_directory)


def build_image(slot: int) -> Path:
    flavour = Flavour()
    tree = prepare_patched_tree()
    object_directory = tree / f".{flavour.name}"
    output_directory = object_directory / "harness"
    output_directory.mkdir(parents=True, exist_ok=True)
    kernel_objects = list_kernel_objects(tree)
    objects_digest = compute_digest(get_tree_digest(tree), flavour.text,
                                    run_command("gcc", "--version"), *kernel_objects)
    sources = [*HARNESS.glob("*.*"), *HARNESS.glob("kernel/**/*.[ch]"),
               *ROOT.glob("tools/lib/*/*.h"), *ROOT.glob("include/uapi/linux/*.h")]
    image_digest = compute_digest(objects_digest, *(path.read_bytes() for path in sorted(sources)))
    objects_stamp = output_directory / "objects.digest"
    image_stamp = output_directory / f"image{slot}.digest"

    with lock_path(output_directory):
        if read_text(image_stamp) != image_digest:
            image_stamp.unlink(missing_ok=True)
            if read_text(objects_stamp) != objects_digest:
                objects_stamp.unlink(missing_ok=True)
                # For a single object in arch/x86/lib/, kbuild does not generate the inat tables.
                build_kernel(["arch/x86/lib/", *(name for name in kernel_objects
                                                 if not name.startswith("arch/x86/lib/"))])
                objects_stamp.write_text(objects_digest)
            os.environ |= ENVIRONMENT
            with lock_path(object_directory):
                configured = [name for name in kernel_objects if (object_directory / name).exists()]
                link_image(object_directory, compile_fixture(object_directory), configured, slot)
            image_stamp.write_text(image_digest)
    return output_directory / f"image{slot}"


if __name__ == "__main__":
    if sys.argv[1:] not in (["1"], ["2"], ["3"]):
        fail(f"SLOT={' '.join(sys.argv[1:])} is not one of: 1 2 3")
    print(build_image(int(sys.argv[1])))
