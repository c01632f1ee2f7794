"""Shares against a logarithmic axis, as SVG.

It has no background, and its colours show on both white and black. Dashes tell lines apart too.
"""

import math
from dataclasses import dataclass
from html import escape

WIDTH, HEIGHT = 560, 250
LEFT, RIGHT, TOP, BOTTOM = 48, 380, 32, 204
INK = "#7a7a7a"
STROKES = [
    ("#1f83d4", "none"),
    ("#d55e00", "7 3"),
    ("#009e73", "2 3"),
    ("#c2619c", "9 3 2 3"),
]


def label(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(text)}</text>'


def height(share: float) -> float:
    return BOTTOM - share * (BOTTOM - TOP)


@dataclass(frozen=True)
class Plot:
    """The axis runs from the first of `ticks` to the last."""

    title: str
    axis: str
    ticks: dict[float, str]
    lines: dict[str, list[tuple[float, float]]]

    def across(self, value: float) -> float:
        first, *_, last = self.ticks
        return LEFT + (RIGHT - LEFT) * math.log(value / first) / math.log(last / first)

    def frame(self) -> list[str]:
        parts = [label(LEFT, 16, self.title, "start")]
        for percent in range(0, 101, 25):
            y = height(percent / 100)
            rule = f'<path d="M{LEFT} {y:.0f}H{RIGHT}" stroke="{INK}" opacity=".3"/>'
            parts += [rule, label(LEFT - 8, y + 4, f"{percent}%", "end")]
        parts += [
            label(self.across(x), BOTTOM + 18, it) for x, it in self.ticks.items()
        ]
        return [*parts, label((LEFT + RIGHT) / 2, HEIGHT - 8, self.axis)]

    def line(self, index: int, name: str) -> list[str]:
        colour, dashes = STROKES[index]
        style = f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"'
        points = (f"{self.across(x):.0f},{height(y):.0f}" for x, y in self.lines[name])
        y = TOP + 8 + 22 * index
        return [
            f'<polyline points="{" ".join(points)}" {style}/>',
            f'<path d="M{RIGHT + 14} {y}h26" {style}/>',
            label(RIGHT + 46, y + 4, name, "start"),
        ]

    def svg(self) -> str:
        size = f'width="{WIDTH}" height="{HEIGHT}" viewBox="0 0 {WIDTH} {HEIGHT}"'
        font = f'font-family="sans-serif" font-size="12" fill="{INK}"'
        parts = [f'<svg xmlns="http://www.w3.org/2000/svg" role="img" {size} {font}>']
        parts += [f"<title>{escape(self.title)}</title>", *self.frame()]
        for index, name in enumerate(self.lines):
            parts += self.line(index, name)
        return "\n".join([*parts, "</svg>", ""])
