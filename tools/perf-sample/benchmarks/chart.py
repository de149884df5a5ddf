# SPDX-License-Identifier: GPL-2.0
"""Render benchmark results as an SVG bar chart."""
from benchmarks.bench import Result

# The background is transparent. Each colour contrasts with both white and near-black.
TEXT_COLOUR = "#747b85"
STOCK_STYLE = 'fill="#8c959f" fill-opacity="0.4"'
PATCHED_STYLE = 'fill="#2f81f7"'

WIDTH, BAR_LEFT, BAR_WIDTH, RATIO_RIGHT = 780, 190, 390, 632
HEADER_HEIGHT, ROW_HEIGHT, BAR_HEIGHT = 58, 22, 15
TITLE = "Time per record, relative to the stock kernel (shorter is faster)"


def render_bar(x: int, y: int, width: float, style: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width:.1f}" height="{BAR_HEIGHT}" rx="2" {style}/>'


def render_label(x: int, y: int, text: str, anchor: str = "start", weight: str = "normal") -> str:
    return f'<text x="{x}" y="{y + 12}" text-anchor="{anchor}" font-weight="{weight}">{text}</text>'


def render_row(y: int, result: Result) -> list[str]:
    return [render_label(BAR_LEFT - 8, y, result.name, "end"),
            render_bar(BAR_LEFT, y, BAR_WIDTH, STOCK_STYLE),
            render_bar(BAR_LEFT, y, BAR_WIDTH / result.ratio, PATCHED_STYLE),
            render_label(RATIO_RIGHT, y, f"{result.ratio:.1f}x", "end", "bold"),
            render_label(RATIO_RIGHT + 12, y,
                         f"{result.stock_ns:.0f} to {result.patched_ns:.0f} ns")]


def render_chart(results: list[Result]) -> str:
    """Return a chart with one row for each of `results`, in which stock has the full width."""
    height = HEADER_HEIGHT + ROW_HEIGHT * len(results)
    elements = [render_label(BAR_LEFT, 6, TITLE, weight="bold")]
    for x, name, style in ((BAR_LEFT, "stock", STOCK_STYLE),
                           (BAR_LEFT + 80, "patched", PATCHED_STYLE)):
        elements += [render_bar(x, 30, BAR_HEIGHT, style), render_label(x + 20, 30, name)]
    for index, result in enumerate(results):
        elements += render_row(HEADER_HEIGHT + ROW_HEIGHT * index, result)
    return "\n".join(["<!-- SPDX-License-Identifier: GPL-2.0 -->",
                      f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"',
                      f' viewBox="0 0 {WIDTH} {height}" role="img"',
                      f' font-family="sans-serif" font-size="13" fill="{TEXT_COLOUR}">',
                      f"<title>{TITLE}</title>", *elements, "</svg>\n"])
