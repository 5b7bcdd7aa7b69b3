"""A bar chart of Cellar's rates as multiples of HBase's, in SVG."""

import math
from collections.abc import Sequence
from html import escape
from pathlib import Path

from bench.report import Comparison
from bench.workloads import Protocol

WIDTH, LEFT, RIGHT, TOP, BOTTOM = 800, 340, 56, 40, 30
ROW_HEIGHT, BAR_HEIGHT = 26, 16
# An image cannot tell the colour of the page around it, so these stand out from both white and near black.
INK, BAR, SLOWER_BAR = "#76808b", "#3b82d6", "#d9682b"


def text(x: float, y: float, words: str, anchor: str = "start", weight: str = "normal") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" font-weight="{weight}">{escape(words)}</text>'


def svg(ratios: Sequence[tuple[str, float]]) -> str:
    title = "Cellar's rate as a multiple of HBase's"
    largest = max(1, *(ratio for _, ratio in ratios))
    scale = (WIDTH - LEFT - RIGHT) / largest
    floor = TOP + ROW_HEIGHT * len(ratios)
    parts = [f"<title>{escape(title)}</title>", text(LEFT, TOP - 16, title, weight="bold")]
    for index, (label, ratio) in enumerate(ratios):
        middle = TOP + ROW_HEIGHT * (index + 0.5)
        parts += [
            text(LEFT - 10, middle + 5, label, "end"),
            f'<rect x="{LEFT}" y="{middle - BAR_HEIGHT / 2:.0f}" width="{ratio * scale:.1f}" height="{BAR_HEIGHT}" '
            f'rx="2" fill="{BAR if ratio >= 1 else SLOWER_BAR}"/>',
            # Rounded down, so that a miss never reads as a tie.
            text(LEFT + max(ratio, 1) * scale + 6, middle + 5, f"{math.floor(ratio * 10) / 10}x", weight="bold"),
        ]
    parts += [
        f'<path d="M{LEFT + scale:.1f} {TOP - 4}V{floor + 4}" stroke="{INK}" stroke-dasharray="3 3"/>',
        text(LEFT + scale, floor + 20, "HBase", "middle"),
    ]
    size = f'width="{WIDTH}" height="{floor + BOTTOM}" viewBox="0 0 {WIDTH} {floor + BOTTOM}"'
    style = f'font-family="Helvetica, Arial, sans-serif" font-size="14" fill="{INK}"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" role="img" {size} {style}>', *parts, "</svg>\n"])


def write_chart(path: Path, comparisons: Sequence[Comparison]) -> None:
    """Of those that had HBase as a peer, if any had."""
    ratios = [
        (each.workload.title, each.cellar.per_second / each.peer.per_second)
        for each in comparisons
        if each.peer and each.workload.protocol in (Protocol.THRIFT, Protocol.REST)
    ]
    if ratios:
        path.write_text(svg(ratios))
    else:
        path.unlink(missing_ok=True)
