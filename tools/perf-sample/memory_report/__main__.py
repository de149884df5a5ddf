# SPDX-License-Identifier: GPL-2.0
"""Usage: DATA=perf.data python3 -m memory_report

Print the hottest memory regions of a recording, and draw build/out/heatmap.svg.
"""
import os
import signal
import tempfile

from memory_report.data_file import get_data_path
from memory_report.heatmap import draw_heatmap
from memory_report.perf import read_header, read_records, read_sample_types
from memory_report.profile import Profile
from memory_report.tables import print_event
from memory_report.topology import parse_topology
from scripts.packages import install_packages
from scripts.paths import BUILD
from scripts.perf import install_perf
from scripts.process import fail

HEATMAP = BUILD / "out/heatmap.svg"
RECORDING_ADVICE = """Record data addresses with one of:
  perf record -d --phys-data --data-page-size PROGRAM    (without a PMU, on the patched kernel)
  perf mem record --phys-data --data-page-size PROGRAM    (with PEBS, IBS or SPE)
  perf record -e minor-faults -d --phys-data --data-page-size PROGRAM    (on any machine)"""


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    path = get_data_path()
    install_perf()
    sample_types = read_sample_types(path)
    if not sample_types:
        fail(f"{path} has no sampling event")
    # perf script prints a field only if every event has it.
    sample_type = set.intersection(*sample_types)
    if "ADDR" not in sample_type:
        fail(f"{path} has no data addresses: it was recorded without -d.\n{RECORDING_ADVICE}")
    topology = parse_topology(read_header(path))
    with tempfile.TemporaryFile() as spool:
        profile = Profile(spool, topology)
        profile.add_records(read_records(path, sample_type))
        if not profile.events:
            fail(f"{path} has no samples; record for longer, or with a shorter period")
        if not any(event.by_mapping for event in profile.events.values()):
            fail(f"{path} has no data addresses: the address of every sample is 0.\n"
                 f"{RECORDING_ADVICE}")
        for event in profile.events.values():
            print_event(event, sample_type, topology is not None)
            print()
        if "TIME" not in sample_type:
            HEATMAP.unlink(missing_ok=True)
            print("The heat map is unavailable: no timestamps. perf record -T records them.")
            return
        install_packages("gnuplot-nox")
        draw_heatmap(profile, HEATMAP)
    print(f"The heat map is {os.path.relpath(HEATMAP)}.")


if __name__ == "__main__":
    main()
