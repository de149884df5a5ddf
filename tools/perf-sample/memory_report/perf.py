# SPDX-License-Identifier: GPL-2.0
"""The perf commands that read a recording."""
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from scripts.perf import PERF
from scripts.process import fail, log_progress

# The optional fields of "perf script", by their bit in sample_type
FIELD_BY_SAMPLE_TYPE = {"TIME": "time", "PHYS_ADDR": "phys_addr",
                        "DATA_PAGE_SIZE": "data_page_size"}


def run_perf(path: Path, *arguments: str) -> Iterator[bytes]:
    """Yield the output lines of a perf command on the recording @path, whoever owns that."""
    with tempfile.TemporaryFile() as stderr:
        with subprocess.Popen([str(PERF), *arguments, "--force", "-i", path],
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=stderr) as perf:
            assert perf.stdout
            yield from perf.stdout
        stderr.seek(0)
        messages = stderr.read().decode(errors="replace").strip()
    # A recording in pipe mode has no size in its header, and perf exits with status 0.
    if "unexpected end of event stream" in messages:
        fail(f"{path} is truncated: it ends within a record")
    if perf.returncode:
        fail(f"{path} is corrupt or unsupported: perf {arguments[0]} exited with status "
             f"{perf.returncode}\n{messages}")
    for warning in re.findall(r"^Processed .* lost .*", messages, re.M):
        log_progress(f"warning: perf: {warning}")


def read_sample_types(path: Path) -> list[set[str]]:
    """Return the bits of sample_type, without PERF_SAMPLE_, of each event that has samples."""
    matches = (re.search(rb", sample_type: ([\w|]+)", line)
               for line in run_perf(path, "evlist", "-v") if b"(PERF_COUNT_SW_DUMMY)" not in line)
    return [set(match[1].decode().split("|")) for match in matches if match]


def read_header(path: Path) -> str:
    return b"".join(run_perf(path, "report", "--header-only", "-I")).decode(errors="replace")


def read_records(path: Path, sample_type: set[str]) -> Iterator[bytes]:
    """Yield a line for each sample, mapping and task record, in time order."""
    fields = ["pid", "period", "event", "addr",
              *(field for bit, field in FIELD_BY_SAMPLE_TYPE.items() if bit in sample_type)]
    return run_perf(path, "script", "--ns", "--no-itrace", "--show-mmap-events",
                    "--show-task-events", "-F", ",".join(fields))
