# SPDX-License-Identifier: GPL-2.0
"""The tables of the report."""
from collections.abc import Iterable

from memory_report.labels import format_name, format_process, format_size
from memory_report.profile import Event, Total, add_totals, get_regions

MAX_MAPPING_ROWS = 15


def print_table(headings: list[str], rows: Iterable[tuple[Total, list[str]]], period: int) -> None:
    """Print the cells of each row after its share of @period and its sample count."""
    table = [["share", "samples", *headings],
             *([f"{total.period / period:.1%}", str(total.sample_count), *cells]
               for total, cells in rows)]
    widths = [max(map(len, column)) for column in zip(*table)]
    for row in table:
        print("", *(cell.rjust(width) for cell, width in zip(row[:-1], widths)), row[-1], sep="  ")


def print_mapping_table(event: Event, period: int) -> None:
    regions = get_regions(event)
    rows = []
    for region in regions[:MAX_MAPPING_ROWS]:
        mapping = region.mapping
        extent = ([f"{mapping.start:#x}", format_size(mapping.end - mapping.start),
                   format_name(mapping.protection)] if mapping.end else ["-"] * 3)
        rows.append((region.total, [*extent, format_process(mapping), format_name(mapping.name)]))
    if others := regions[MAX_MAPPING_ROWS:]:
        rows.append((add_totals([region.total for region in others]),
                     ["", "", "", "", f"({len(others)} more)"]))
    print_table(["start", "size", "prot", "process", "mapping"], rows, period)


def print_sorted_table(heading: str, totals: dict[str, Total], period: int) -> None:
    items = sorted(totals.items(), key=lambda item: -item[1].period)
    print_table([heading], [(total, [label]) for label, total in items], period)


def print_event(event: Event, sample_type: set[str], has_topology: bool) -> None:
    total = event.get_total()
    print(f"{format_name(event.name)}: {total.sample_count} samples, weighted by period")
    print(f"No data address: {event.without_address.period / total.period:.1%} "
          f"({event.without_address.sample_count} samples)")
    if not event.by_mapping:
        return

    print("\nBy mapping")
    print_mapping_table(event, total.period)

    print("\nBy NUMA node")
    if "PHYS_ADDR" not in sample_type:
        print("  Unavailable: no physical addresses. perf record --phys-data records them.")
    if not has_topology:
        print("  Unavailable: no memory topology in the header. perf record 4.17 or later\n"
              "  records it, with no option, if the kernel has CONFIG_MEMORY_HOTPLUG.")
    if "PHYS_ADDR" in sample_type and has_topology:
        print_sorted_table("node", {"unknown" if node is None else str(node): node_total
                                    for node, node_total in event.by_node.items()}, total.period)

    print("\nBy page size")
    if "DATA_PAGE_SIZE" not in sample_type:
        print("  Unavailable: no page sizes. perf record --data-page-size records them.")
    else:
        print_sorted_table("page size",
                           {"unknown" if size == b"N/A" else size.decode(): size_total
                            for size, size_total in event.by_page_size.items()}, total.period)
