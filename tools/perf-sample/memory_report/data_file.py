# SPDX-License-Identifier: GPL-2.0
"""Validation of the user's file. perf's own errors do not name the cause of a failure."""
import os
import stat
import struct
from pathlib import Path
from typing import BinaryIO

from scripts.process import fail
from scripts.settings import get_env

BYTE_ORDER_BY_MAGIC = {b"PERFILE2": "<", b"2ELIFREP": ">"}
PIPE_HEADER_SIZE = 16
SECTION_SIZE = 16


def read_struct(file: BinaryIO, offset: int, layout: str) -> tuple[int, ...]:
    size = struct.calcsize(layout)
    check_size(file, offset + size)
    file.seek(offset)
    return struct.unpack(layout, file.read(size))


def check_size(file: BinaryIO, expected_size: int) -> None:
    size = os.fstat(file.fileno()).st_size
    if size < expected_size:
        fail(f"{file.name} is truncated: it has {size} bytes, and needs at least {expected_size}")


def check_header(file: BinaryIO) -> None:
    """Check that @file contains every section that its struct perf_file_header lists."""
    magic = file.read(8)
    if not magic:
        fail(f"{file.name} is empty")
    if magic not in BYTE_ORDER_BY_MAGIC:
        fail(f"{file.name} is not a perf.data file: it does not start with PERFILE2")
    order = BYTE_ORDER_BY_MAGIC[magic]
    if read_struct(file, 8, f"{order}Q") == (PIPE_HEADER_SIZE,):
        return
    data_offset, data_size, *feature_words = read_struct(file, 40, f"{order}2Q16x4Q")
    if not data_size:
        fail(f"{file.name} is incomplete: perf record is still running, or was killed")
    data_end = data_offset + data_size
    check_size(file, data_end)
    for index in range(sum(word.bit_count() for word in feature_words)):
        offset, size = read_struct(file, data_end + index * SECTION_SIZE, f"{order}2Q")
        check_size(file, offset + size)


def get_data_path() -> Path:
    """Return the absolute path of the recording DATA, or exit if that is not a complete one."""
    if not get_env("DATA"):
        fail("DATA is not set; run: make memory-report DATA=perf.data")
    path = Path(os.path.expanduser(get_env("DATA"))).absolute()
    try:
        # "perf record --threads" writes a directory, with the header in the file "data".
        header_path = path / "data" if (path / "data").exists() else path
        if not stat.S_ISREG(header_path.stat().st_mode):
            fail(f"{header_path} is not a regular file")
        with header_path.open("rb") as file:
            check_header(file)
    except OSError as error:
        fail(f"cannot read {path}: {error.strerror}")
    return path
