# SPDX-License-Identifier: GPL-2.0
"""The host's side of guest/agent.c: relay the command's streams, signals and exit status."""
import contextlib
import enum
import errno
import os
import select
import signal
import socket
import struct
import time
from collections.abc import Callable
from pathlib import Path

from scripts.process import fail
from scripts.streams import STDIN, STDOUT, FileFollower, Terminal

# A message's type, its argument, and the size of the payload that follows
HEADER = struct.Struct("<BBH")
MAX_PAYLOAD_SIZE = 32764
# The channel of the pseudoterminal. That of a pipe is the number of its standard stream.
TERMINAL = 3
POLL_INTERVAL_SECONDS = 0.1


class Message(enum.IntEnum):
    DATA = 0        # Either direction. The argument is a channel.
    ACK = 1         # From the guest: it accepts the next DATA for this channel.
    CLOSE = 2       # To the guest: close this channel's pipe.
    HEARTBEAT = 3   # From the guest: at its start, and after 5 seconds with no other message
    START = 4       # To the guest: the argument is Terminal.is_raw, the payload a struct winsize.
    RESIZE = 5      # To the guest: the payload is a struct winsize.
    INTERRUPT = 6   # To the guest: send SIGINT to the foreground process group.
    EXIT = 7        # From the guest: the argument is the exit status, and all files are written.


class GuestError(Exception):
    """The guest did not report an exit status, or its kernel logged an error."""


class Relay:
    """One run of a command with @streams, the result of create_guest_streams(@stream_directory)."""

    def __init__(self, port: socket.socket, streams: list[str], stream_directory: Path) -> None:
        self.port = port
        self.terminal = Terminal() if "terminal" in streams else None
        stdout_path = stream_directory / "stdout"
        self.stdout_file = FileFollower(stdout_path) if stdout_path.exists() else None
        self.received = b""
        # The channels for which the guest accepts DATA
        self.ready_channels: set[int] = set()
        self.has_stdin_pipe = streams[STDIN] == "pipe"
        self.is_started = False
        self.exit_status: int | None = None
        self.cleanup = contextlib.ExitStack()

    def send_message(self, message: Message, argument: int = 0, payload: bytes = b"") -> None:
        # If QEMU has exited, receive_messages() reports it.
        with contextlib.suppress(ConnectionError):
            self.port.sendall(HEADER.pack(message, argument, len(payload)) + payload)

    def set_signal_handler(self, number: int, handler: Callable[[], None]) -> None:
        self.cleanup.callback(signal.signal, number, signal.signal(number, lambda *_: handler()))

    def start_command(self) -> None:
        self.is_started = True
        if self.has_stdin_pipe:
            self.ready_channels.add(STDIN)
        if self.terminal:
            terminal: Terminal = self.terminal
            self.ready_channels.add(TERMINAL)
            self.cleanup.enter_context(terminal.enter_raw_mode())
            self.send_message(Message.START, terminal.is_raw, terminal.get_window_size())
            self.set_signal_handler(signal.SIGWINCH, lambda: self.send_message(
                Message.RESIZE, 0, terminal.get_window_size()))
        else:
            self.send_message(Message.START)
        self.set_signal_handler(signal.SIGINT, lambda: self.send_message(Message.INTERRUPT))

    def write_output(self, channel: int, data: bytes) -> None:
        fd = self.terminal.output_fd if self.terminal and channel == TERMINAL else channel
        try:
            while data:
                # Another process may have set O_NONBLOCK.
                select.select([], [fd], [])
                data = data[os.write(fd, data):]
        except OSError as error:
            if error.errno != errno.EPIPE or (channel == STDOUT and self.stdout_file):
                fail(f"cannot write the command's output: {error.strerror}")
            self.send_message(Message.CLOSE, channel)

    def receive_messages(self) -> None:
        try:
            data = self.port.recv(1 << 16)
        except ConnectionResetError:
            data = b""
        if not data:
            raise GuestError("the guest stopped before the command exited")
        self.received += data
        while len(self.received) >= HEADER.size:
            message, argument, size = HEADER.unpack_from(self.received)
            end = HEADER.size + size
            if len(self.received) < end:
                break
            payload, self.received = self.received[HEADER.size:end], self.received[end:]
            if message == Message.DATA:
                self.write_output(argument, payload)
            elif message == Message.ACK:
                self.ready_channels.add(argument)
            elif message == Message.EXIT:
                self.exit_status = argument
            elif not self.is_started:
                self.start_command()

    def get_input_channels(self) -> dict[int, int]:
        """Return the channel of each file descriptor that may be read now."""
        channels = {STDIN: STDIN} if STDIN in self.ready_channels else {}
        if TERMINAL in self.ready_channels and self.terminal and self.terminal.is_input_available():
            channels[self.terminal.input_fd] = TERMINAL
        return channels

    def forward_input(self, fd: int, channel: int) -> None:
        self.ready_channels.remove(channel)
        try:
            data = os.read(fd, MAX_PAYLOAD_SIZE)
        except OSError:
            # Not open for reading, as under nohup
            if channel == TERMINAL:
                return
            data = b""
        if data or channel == TERMINAL:
            # A terminal's end of file is the character Ctrl-D.
            self.send_message(Message.DATA, channel, data or b"\x04")
        else:
            self.send_message(Message.CLOSE, channel)

    def wait_for_exit(self, timeout: int, heartbeat_timeout: int) -> int:
        """Return the command's exit status. The timeouts are in seconds; @timeout may be 0."""
        start_time = last_message_time = time.monotonic()
        with self.cleanup:
            while self.exit_status is None:
                fds = select.select([self.port.fileno(), *self.get_input_channels()], [], [],
                                    POLL_INTERVAL_SECONDS)[0]
                for fd, channel in self.get_input_channels().items():
                    if fd in fds:
                        self.forward_input(fd, channel)
                try:
                    if self.port.fileno() in fds:
                        self.receive_messages()
                        last_message_time = time.monotonic()
                finally:
                    for chunk in self.stdout_file.read_chunks() if self.stdout_file else ():
                        self.write_output(STDOUT, chunk)
                if time.monotonic() - last_message_time > heartbeat_timeout:
                    raise GuestError(f"the guest hung: no heartbeat for {heartbeat_timeout} s")
                if timeout and time.monotonic() - start_time > timeout:
                    raise GuestError("the guest was still running after the timeout of "
                                     f"{timeout} s")
        assert self.exit_status is not None
        return self.exit_status
