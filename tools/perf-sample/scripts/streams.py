# SPDX-License-Identifier: GPL-2.0
"""The caller's standard streams, and their counterparts in the guest.

A counterpart has the same file type, because programs depend on that: "perf record" writes to
stdout if that is a pipe, and "perf report" then reads stdin.
"""
import contextlib
import fcntl
import os
import shutil
import stat
import sys
import termios
import tty
from collections.abc import Iterator
from pathlib import Path

STDIN, STDOUT, STDERR = range(3)
# Where guest/fstab mounts the directory that holds the counterparts of regular files
GUEST_STREAM_DIRECTORY = "/run/streams"
# The index of c_lflag in the result of termios.tcgetattr()
LFLAG = 3


def open_closed_streams() -> None:
    """Open /dev/null for each closed standard stream, before another file gets its number."""
    while (fd := os.open(os.devnull, os.O_RDWR)) <= STDERR:
        os.set_inheritable(fd, True)
    os.close(fd)


def create_guest_streams(directory: Path, is_isolated: bool) -> list[str]:
    """Return the arguments STDIN, STDOUT and STDERR of guest/agent.c.

    Create their files in @directory, which the guest mounts.
    """
    if is_isolated:
        return [os.devnull, "pipe", "pipe"]
    streams = []
    for fd in STDIN, STDOUT, STDERR:
        status = os.fstat(fd)
        if os.isatty(fd):
            streams.append("terminal")
        elif os.path.samestat(status, os.stat(os.devnull)):
            streams.append(os.devnull)
        elif fd == STDERR and os.path.sameopenfile(STDOUT, STDERR):
            streams.append("stdout")
        elif fd == STDOUT and not stat.S_ISFIFO(status.st_mode):
            (directory / "stdout").touch()
            streams.append(f"{GUEST_STREAM_DIRECTORY}/stdout")
        elif fd == STDIN and stat.S_ISREG(status.st_mode):
            with (directory / "stdin").open("wb") as copy:
                shutil.copyfileobj(sys.stdin.buffer, copy)
            streams.append(f"{GUEST_STREAM_DIRECTORY}/stdin")
        else:
            streams.append("pipe")
    return streams


class FileFollower:
    """Read a growing file. Restart after a truncation, such as that of "> /dev/stdout"."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.offset = 0
        self.last_chunk = b""

    def read_chunks(self) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            # The size does not show a truncation if the file has grown again since.
            file.seek(self.offset - len(self.last_chunk))
            if file.read(len(self.last_chunk)) != self.last_chunk:
                self.offset, self.last_chunk = file.seek(0), b""
            while chunk := file.read(1 << 16):
                self.offset, self.last_chunk = file.tell(), chunk
                yield chunk


class Terminal:
    """The caller's terminal, which is at least one of the standard streams."""

    def __init__(self) -> None:
        self.input_fd = STDIN if os.isatty(STDIN) else STDOUT
        self.output_fd = next(fd for fd in (STDOUT, STDERR, STDIN) if os.isatty(fd))
        self.is_raw = False

    def is_foreground(self) -> bool:
        try:
            return os.tcgetpgrp(self.output_fd) == os.getpgrp()
        except OSError:
            # It is not the controlling terminal, so job control does not apply.
            return True

    def is_input_available(self) -> bool:
        """Return False if reading would stop this process, or take the keys of a pager."""
        if not os.isatty(self.input_fd) or not self.is_foreground():
            return False
        return self.is_raw or (self.input_fd == STDIN
                               and bool(termios.tcgetattr(STDIN)[LFLAG] & termios.ICANON))

    def get_window_size(self) -> bytes:
        """Return a struct winsize."""
        return fcntl.ioctl(self.output_fd, termios.TIOCGWINSZ, bytes(8))

    @contextlib.contextmanager
    def enter_raw_mode(self) -> Iterator[None]:
        """Leave echo, line editing and Ctrl-C to the guest, except in a pipeline or background."""
        if self.output_fd != STDOUT or not self.is_foreground():
            yield
            return
        attributes = termios.tcgetattr(STDOUT)
        try:
            tty.setraw(STDOUT, termios.TCSADRAIN)
            self.is_raw = True
            yield
        finally:
            termios.tcsetattr(STDOUT, termios.TCSADRAIN, attributes)
