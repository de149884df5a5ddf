# SPDX-License-Identifier: GPL-2.0
"""Run a program that prints TAP, and count its results with Perl's TAP::Parser."""
import contextlib
import os
import signal
import subprocess
import threading
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from scripts.paths import TOOLS

# The result types of parse-tap.pl. Its other line types are "output" and "error".
RESULT_TYPES = ("passed", "failed", "skipped", "todo")


def get_process_tree(pid: int) -> list[int]:
    """Return @pid and the PIDs of its descendants."""
    children: list[str] = []
    with contextlib.suppress(OSError):
        for path in Path(f"/proc/{pid}/task").glob("*/children"):
            children += path.read_text().split()
    return [pid, *(descendant for child in children for descendant in get_process_tree(int(child)))]


def kill_process_tree(process: subprocess.Popen[bytes]) -> None:
    """Stop @process and its descendants. A process group would keep sudo from the terminal."""
    if process.poll() is not None:
        return
    pids = get_process_tree(process.pid)
    for number in signal.SIGTERM, signal.SIGKILL:
        for pid in pids:
            with contextlib.suppress(OSError):
                os.kill(pid, number)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(5)


def run_tap_program(command: Sequence[str | Path], handle_line: Callable[[str, str], None],
                    timeout: float, cwd: Path | None = None,
                    success_statuses: Collection[int] = (0,)) -> Counter[str]:
    """Run @command, call @handle_line(type, text) for each line, and count the RESULT_TYPES.

    A missing or wrong plan, "Bail out!", a timeout, or an exit status that is not in
    @success_statuses is passed on as an "error" line, and makes the failure count at least 1.
    """
    counts: Counter[str] = Counter()
    errors = []
    with subprocess.Popen(command, cwd=cwd, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE) as program, \
            subprocess.Popen(["perl", TOOLS / "scripts/parse-tap.pl"], stdin=program.stdout,
                             stdout=subprocess.PIPE) as parser:
        def handle_timeout() -> None:
            errors.append(f"timeout after {timeout:g} s")
            kill_process_tree(program)
            # An orphaned process may still have the parser's input open.
            kill_process_tree(parser)

        timer = threading.Timer(timeout, handle_timeout)
        timer.start()
        try:
            for line in parser.stdout or ():
                line_type, _, text = line.decode(errors="replace").rstrip("\r\n").partition(" ")
                if line_type == "error":
                    errors.append(text)
                    continue
                if line_type in RESULT_TYPES:
                    counts[line_type] += 1
                handle_line(line_type, text)
            if parser.wait():
                errors.append(f"the TAP parser exited with status {parser.returncode}")
            elif program.wait() not in success_statuses:
                errors.append(f"exit status {program.returncode}")
        finally:
            timer.cancel()
            timer.join()
            kill_process_tree(program)
            kill_process_tree(parser)
    for error in errors:
        handle_line("error", f"not ok - {error}")
    if errors and not counts["failed"]:
        counts["failed"] = 1
    return counts


def format_counts(counts: Counter[str]) -> str:
    return ", ".join(f"{counts[name]} {name}" for name in ("passed", "failed", "skipped"))


def print_totals(counts: Counter[str]) -> None:
    print(f"{counts['todo']} known failures (TODO)")
    print(format_counts(counts))
