# SPDX-License-Identifier: GPL-2.0
"""The sums of the samples' periods, for each event by mapping, NUMA node and page size."""
import re
import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import IO, Any

from memory_report.address_space import AddressSpaces, Mapping
from memory_report.topology import Topology

# The pid and the time, then a record, or a sample's period, event, address, physical address and
# page size. The rest of a name that contains a newline does not match.
RECORD_LINE = re.compile(
    rb" *(-?\d+) +(?:(\d+\.\d+): +)?(?:PERF_RECORD_(.*)|"
    rb"(\d+) +(\S+(?: \S+)*?): +([0-9a-f]+)(?: +([0-9a-f]+))?(?: +(\d+[A-Z]|N/A))? *$)")
# The time in seconds, MappingTotal.index, the address and the period
SPOOLED_SAMPLE = struct.Struct("dQQQ")
SPOOL_READ_SIZE = 4096 * SPOOLED_SAMPLE.size


@dataclass(eq=False, slots=True)
class Total:
    sample_count: int = 0
    period: int = 0


@dataclass(eq=False, slots=True)
class MappingTotal(Total):
    index: int = 0


@dataclass(eq=False)
class Event:
    """The totals of one event. Periods of different events have different units."""
    name: bytes
    without_address: Total = field(default_factory=Total)
    by_mapping: dict[Mapping, MappingTotal] = field(default_factory=dict)
    by_node: defaultdict[int | None, Total] = field(default_factory=lambda: defaultdict(Total))
    by_page_size: defaultdict[bytes, Total] = field(default_factory=lambda: defaultdict(Total))

    def get_total(self) -> Total:
        return add_totals([self.without_address, *self.by_mapping.values()])


@dataclass(eq=False)
class Region:
    """All versions of one mapping that have samples of @event."""
    event: Event
    mapping: Mapping
    total: Total
    share: float    # of the event's period
    indices: list[int]


def add_totals(totals: list[Total]) -> Total:
    return Total(sum(total.sample_count for total in totals), sum(total.period for total in totals))


def get_regions(event: Event) -> list[Region]:
    """Return the regions of @event, the hottest first."""
    versions_by_mapping: defaultdict[Mapping, list[Mapping]] = defaultdict(list)
    for version in event.by_mapping:
        versions_by_mapping[version.get_final_version()].append(version)
    event_period = event.get_total().period
    regions = []
    for mapping, versions in versions_by_mapping.items():
        extent = Mapping(mapping.process, mapping.name, mapping.protection,
                         min(version.start for version in versions),
                         max(version.end for version in versions))
        total = add_totals([event.by_mapping[version] for version in versions])
        regions.append(Region(event, extent, total, total.period / event_period,
                              [event.by_mapping[version].index for version in versions]))
    return sorted(regions, key=lambda region: -region.total.period)


class Profile:
    """Samples go to the file @spool, because the hottest regions are known only at the end."""

    def __init__(self, spool: IO[bytes], topology: Topology | None) -> None:
        self.spool = spool
        self.topology = topology
        self.events: dict[bytes, Event] = {}
        self.next_index = 0
        self.start_time, self.end_time = float("inf"), 0.0

    def add_records(self, lines: Iterable[bytes]) -> None:
        address_spaces = AddressSpaces()
        for match in filter(None, map(RECORD_LINE.match, lines)):
            pid, time_text, record, period_text, name, address_text, physical, size = match.groups()
            time = float(time_text or 0)
            if record:
                address_spaces.apply_record(record, is_synthesized=bool(time_text) and not time)
                continue
            period, address = int(period_text), int(address_text, 16)
            if not period:
                continue
            if time < self.start_time:
                self.start_time = time
            if time > self.end_time:
                self.end_time = time
            event = self.events.get(name) or self.events.setdefault(name, Event(name))
            totals: tuple[Total, ...] = (event.without_address,)
            if address:
                by_mapping = self.get_total(event, address_spaces.find_mapping(int(pid), address))
                totals = (by_mapping, event.by_node[self.get_node(physical)],
                          event.by_page_size[size])
                self.spool.write(SPOOLED_SAMPLE.pack(time, by_mapping.index, address, period))
            for total in totals:
                total.sample_count += 1
                total.period += period

    def get_total(self, event: Event, mapping: Mapping) -> MappingTotal:
        if mapping not in event.by_mapping:
            event.by_mapping[mapping] = MappingTotal(index=self.next_index)
            self.next_index += 1
        return event.by_mapping[mapping]

    def get_node(self, physical_address: bytes | None) -> int | None:
        """The kernel writes the physical address 0 if no page is present."""
        if not self.topology or not physical_address or physical_address == b"0":
            return None
        return self.topology.get_node(int(physical_address, 16))

    def read_samples(self) -> Iterator[tuple[Any, ...]]:
        """Yield the fields of SPOOLED_SAMPLE for each sample that has an address."""
        self.spool.seek(0)
        while data := self.spool.read(SPOOL_READ_SIZE):
            yield from SPOOLED_SAMPLE.iter_unpack(data)
