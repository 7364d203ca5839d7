"""Draws the README's chart from the table that `run.py PYK2CUBIN kernels` printed.

chart.py < TABLE > docs/speed.svg
"""

import sys
from html import escape

SERIES = ("pyk2cubin", "#0b7285"), ("numba-cuda", "#adb5bd")
LEFT, TOP, ROW, BAR, UNIT, LONGEST = 120, 64, 26, 10, 260, 2.0


def read_table(lines: list[str]) -> list[tuple[str, float, float]]:
    """Each kernel's name, and our time and numba-cuda's over the better twin's."""
    if not any("numba-cuda" in line and "expert" not in line for line in lines):
        raise SystemExit("chart.py: the table needs a numba-cuda column, and none for experts")
    rows = []
    for words in (line.split() for line in lines):
        if len(words) == 8 and words[1][0].isdigit():
            ours, _, numba, *twins = map(float, words[1:6])
            rows.append((words[0], ours / min(twins), numba / min(twins)))
        if words[:3] == ["over", "best", "twin"]:
            return [*rows, ("geomean", float(words[3]), float(words[5]))]
    raise SystemExit("chart.py: the input has no table of kernels")


def text(x: float, y: float, words: str, more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{more}>{escape(words)}</text>'


def bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width:.0f}" height="{BAR}" fill="{colour}"/>'


def draw(card: str, rows: list[tuple[str, float, float]]) -> str:
    height = TOP + ROW * len(rows) + 8
    title = f"Time over hand-written CUDA C (the line), on an {card}. Shorter is better."
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="700" height="{height}"'
        ' font-family="sans-serif" font-size="12" fill="#212529">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(16, 22, title, ' font-size="14"'),
    ]
    for i, (name, colour) in enumerate(SERIES):
        parts += [bar(LEFT + 110 * i, 36, BAR, colour), text(LEFT + 110 * i + 15, 45, name)]
    for row, (name, *ratios) in enumerate(rows):
        y = TOP + ROW * row
        weight = ' font-weight="bold"' * (row == len(rows) - 1)
        parts.append(text(LEFT - 8, y + 14, name, f' text-anchor="end"{weight}'))
        for i, ratio in enumerate(ratios):
            width, top = UNIT * min(ratio, LONGEST), y + (BAR + 1) * i
            label = f"{ratio:.2f}" + " →" * (ratio > LONGEST)
            parts += [
                bar(LEFT, top, width, SERIES[i][1]),
                text(LEFT + width + 4, top + 9, label, f' font-size="10"{weight}'),
            ]
    line = (
        f'<path d="M{LEFT + UNIT} {TOP - 6}V{height - 8}" stroke="#212529" stroke-dasharray="3"/>'
    )
    return "\n".join([*parts, line, "</svg>"])


if __name__ == "__main__":
    table = sys.stdin.read().splitlines()
    print(draw(table[0], read_table(table)))
