# SPDX-License-Identifier: GPL-2.0
"""Draw address against time with gnuplot, in a panel for each of the hottest regions."""
import math
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from memory_report.histogram import Histogram
from memory_report.labels import format_name, format_process, format_size
from memory_report.profile import Profile, Region, get_regions

MAX_PANEL_COUNT = 5
MIN_PANEL_SHARE = 0.01    # relative to the first panel
MIN_COLUMN_COUNT, MAX_COLUMN_COUNT = 20, 128
SAMPLES_PER_COLUMN = 40
MAX_ADDRESS_LABEL_COUNT = 4
MAX_NAME_LENGTH = 32
GAP_LEVEL = -1    # see the palette in heatmap.gnuplot
LEVEL_COUNT = 12
# Cells are repeated up to this size in pixels, because SVG viewers blur an enlarged image.
IMAGE_WIDTH, IMAGE_HEIGHT = 400, 100


def select_regions(profile: Profile) -> list[Region]:
    """Periods of different events are not comparable, so scale shares by their sample counts."""
    scores: dict[Region, float] = {}
    for event in profile.events.values():
        sample_count = event.get_total().sample_count
        scores |= {region: region.share * sample_count for region in get_regions(event)}
    regions = sorted(scores, key=lambda region: -scores[region])[:MAX_PANEL_COUNT]
    return [region for region in regions if scores[region] >= MIN_PANEL_SHARE * scores[regions[0]]]


def compute_histograms(profile: Profile, regions: list[Region], duration: float) -> list[Histogram]:
    sample_count = sum(region.total.sample_count for region in regions)
    column_count = min(max(sample_count // SAMPLES_PER_COLUMN, MIN_COLUMN_COUNT), MAX_COLUMN_COUNT)
    histograms = [Histogram(column_count) for _ in regions]
    histogram_by_index = {index: histogram for region, histogram in zip(regions, histograms)
                          for index in region.indices}
    for time, index, address, period in profile.read_samples():
        if histogram := histogram_by_index.get(index):
            column = int((time - profile.start_time) / duration * column_count)
            histogram.add_sample(address, min(column, column_count - 1), period)
    for histogram in histograms:
        histogram.limit_row_count()
    return histograms


def format_panel(number: int, histogram: Histogram) -> str:
    """Return the gnuplot variables of a panel: its colour levels and its address labels."""
    blocks = histogram.get_row_blocks()
    max_period = max(max(periods) for periods in histogram.periods_by_block.values())
    x_scale, y_scale = IMAGE_WIDTH // histogram.column_count, IMAGE_HEIGHT // len(blocks)
    lines = [f"$LEVELS{number} << END"]
    for block in blocks:
        if block is None:
            levels = [GAP_LEVEL] * histogram.column_count
        else:
            levels = [math.ceil(LEVEL_COUNT * math.sqrt(period / max_period)) for period
                      in histogram.periods_by_block.get(block, [0] * histogram.column_count)]
        lines += ["".join(f"{level} " * x_scale for level in levels)] * y_scale
    labels = []
    next_row = 0.0
    for row, block in enumerate(blocks):
        if block is not None and row >= next_row:
            labels.append(f"'{block << histogram.block_shift:#x}' {y_scale * row - 0.5}")
            next_row = row + len(blocks) / MAX_ADDRESS_LABEL_COUNT
    return "\n".join([*lines, "END", f'ADDRESS_LABELS{number} = "{", ".join(labels)}"\n'])


def shorten_name(name: str) -> str:
    return name if len(name) <= MAX_NAME_LENGTH else "..." + name[3 - MAX_NAME_LENGTH:]


def format_title(region: Region, histogram: Histogram) -> str:
    mapping = region.mapping
    size = f" ({format_size(mapping.end - mapping.start)})" if mapping.end else ""
    process = f" in {format_process(mapping)}" if mapping.process else ""
    return (f"{region.share:.1%} of {shorten_name(format_name(region.event.name))}: "
            f"{shorten_name(format_name(mapping.name))}{size}{process}, "
            f"{format_size(1 << histogram.block_shift)} per row")


def write_svg(svg: bytes, titles: list[str], path: Path) -> None:
    """Replace gnuplot's placeholders with @titles, so that gnuplot reads no recorded name."""
    ElementTree.register_namespace("", "http://www.w3.org/2000/svg")
    ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")
    root = ElementTree.fromstring(svg)
    text_by_placeholder = {f"TITLE{number}": title for number, title in enumerate(titles, 1)}
    for element in root.iter():
        element.text = text_by_placeholder.get(element.text or "", element.text)
    path.parent.mkdir(parents=True, exist_ok=True)
    ElementTree.ElementTree(root).write(path, encoding="utf-8")


def draw_heatmap(profile: Profile, path: Path) -> None:
    regions = select_regions(profile)
    duration = profile.end_time - profile.start_time or 1e-3
    histograms = compute_histograms(profile, regions, duration)
    variables = f"PANEL_COUNT={len(regions)}; LEVEL_COUNT={LEVEL_COUNT}; DURATION={duration}\n"
    panels = "".join(format_panel(*item) for item in enumerate(histograms, 1))
    script = variables + panels + Path(__file__).with_suffix(".gnuplot").read_text()
    svg = subprocess.run(["gnuplot", "--default-settings"], input=script.encode(),
                         stdout=subprocess.PIPE, check=True).stdout
    write_svg(svg, list(map(format_title, regions, histograms)), path)
