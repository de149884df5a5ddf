#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: run_in_terminal.py [EXPECTED_OUTPUT INPUT]... -- PROGRAM [ARGUMENT...]

Run PROGRAM on a terminal of 33 rows and 99 columns, print its output, and exit with its status.
Type each INPUT after its EXPECTED_OUTPUT has appeared; the INPUT "resize" sets 44 by 111 instead.
Fail if PROGRAM does not restore the terminal's attributes.
"""
import contextlib
import os
import pty
import sys
import termios


def main() -> int:
    separator = sys.argv.index("--")
    steps, command = sys.argv[1:separator], sys.argv[separator + 1:]
    pid, terminal = pty.fork()
    if not pid:
        termios.tcsetwinsize(0, (33, 99))
        os.execvp(command[0], command)
    expected_attributes = termios.tcgetattr(terminal)
    output = b""
    # read() fails with EIO when the last process has closed the terminal.
    with contextlib.suppress(OSError):
        while data := os.read(terminal, 4096):
            sys.stdout.buffer.write(data)
            output += data
            while steps and os.fsencode(steps[0]) in output:
                output = output.partition(os.fsencode(steps[0]))[2]
                if steps[1] == "resize":
                    termios.tcsetwinsize(terminal, (44, 111))
                else:
                    os.write(terminal, os.fsencode(steps[1]))
                del steps[:2]
    if steps:
        sys.exit(f"the output lacks {steps[0]!r}")
    if termios.tcgetattr(terminal) != expected_attributes:
        sys.exit("the terminal's attributes were not restored")
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


if __name__ == "__main__":
    sys.exit(main())
