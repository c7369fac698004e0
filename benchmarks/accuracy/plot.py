"""Precision against coverage, as SVG."""

from __future__ import annotations

import html
import itertools
from collections.abc import Mapping, Sequence

from benchmarks.accuracy.statistics import Point

_LEFT, _TOP, _WIDTH, _HEIGHT = 64, 40, 440, 280
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MOST_POINTS = 200


def _label(x: float, y: float, text: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{more}>{html.escape(text)}</text>'


def as_svg(title: str, curves: Mapping[str, Sequence[Point]], decided: Mapping[str, Point]) -> str:
    """A line for each arm, with a ring where it stops deciding."""
    lowest = min(point.precision for points in curves.values() for point in points)
    floor = next(floor for floor in (0.9, 0.75, 0.5, 0) if floor <= lowest)  # Each gives round ticks.

    def place(point: Point) -> tuple[float, float]:
        return _LEFT + _WIDTH * point.coverage, _TOP + _HEIGHT * (1 - point.precision) / (1 - floor)

    def circle(point: Point, style: str) -> str:
        x, y = place(point)
        return f'<circle cx="{x:.1f}" cy="{y:.1f}" {style}/>'

    middle, bottom, right = _LEFT + _WIDTH / 2, _TOP + _HEIGHT, _LEFT + _WIDTH
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 680 372" width="680" height="372" '
        'font-family="sans-serif" font-size="13">',
        '<rect width="680" height="372" fill="white"/>',
        _label(middle, 22, title, more=' font-weight="bold"'),
        _label(middle, bottom + 40, "coverage: the share answered, most confident first"),
        _label(-(_TOP + _HEIGHT / 2), 18, "precision", more=' transform="rotate(-90)"'),
    ]
    for tick in range(6):
        point = Point(tick / 5, floor + (1 - floor) * tick / 5)
        x, y = place(point)
        parts.append(f'<path d="M{x:.1f} {_TOP}V{bottom}M{_LEFT} {y:.1f}H{right}" stroke="#ddd"/>')
        parts.append(_label(x, bottom + 18, f"{point.coverage:.0%}"))
        parts.append(_label(_LEFT - 6, y + 4, f"{point.precision:.0%}", "end"))
    for row, ((name, points), colour) in enumerate(zip(curves.items(), itertools.cycle(_COLOURS), strict=False)):
        shown = points[:: -(1 + len(points) // _MOST_POINTS)]
        line = " ".join("{:.1f},{:.1f}".format(*place(point)) for point in shown)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        if len(shown) <= 20:
            parts += [circle(point, f'r="2.5" fill="{colour}"') for point in shown]
        if name in decided:
            parts.append(circle(decided[name], f'r="6" fill="none" stroke="{colour}" stroke-width="2"'))
        parts.append(_label(right + 20, _TOP + 10 + 20 * row, name, "start", f' fill="{colour}"'))
    parts.append(_label(right + 20, bottom, "ring: those decided", "start"))
    return "\n".join([*parts, "</svg>\n"])
