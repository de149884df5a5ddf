#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: [VARIABLE=VALUE...] run_in_vm.py [PROGRAM [ARGUMENT...]]

Run PROGRAM, or a shell, as root in a guest, in the current directory. This is "make vm" for any
directory, and takes its variables, such as PMU and MEM, from the environment.
"""
import shlex
import sys

from scripts.process import fail
from scripts.vm import main

if __name__ == "__main__":
    arguments = sys.argv[1:]
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__, end="")
        sys.exit()
    if arguments[:1] == ["--"]:
        del arguments[0]
    elif arguments and arguments[0].startswith("-"):
        fail(f"unknown option {arguments[0]}; see {sys.argv[0]} --help")
    sys.exit(main(["--", shlex.join(arguments)]))
