"""Draws the README's chart from the table that `run.py PYK2CUBIN as_written` printed.

chart.py < TABLE > docs/speed.svg
"""

import math
import sys
from html import escape

SERIES = {"pyk2cubin": "#0b7285", "expert": "#e8590c", "numba-cuda": "#adb5bd"}
NAME_WIDTH, CELL_WIDTH = 16, 11  # in the table
LEFT, EVEN, TOP, ROW, BAR, DOUBLING = 120, 240, 64, 32, 8, 48
Row = tuple[str, dict[str, float]]


def cells_of(line: str, columns: list[str]) -> dict[str, float]:
    starts = {column: NAME_WIDTH + CELL_WIDTH * i for i, column in enumerate(columns)}
    texts = {column: line[start : start + CELL_WIDTH] for column, start in starts.items()}
    return {column: float(cell) for column, cell in texts.items() if cell.strip()}


def read_table(lines: list[str]) -> list[Row]:
    """Each kernel's name, and how many times faster than its better twin each series is."""
    columns = lines[1][NAME_WIDTH:].split()[:-2]
    if not set(SERIES) <= set(columns):
        raise SystemExit(f"chart.py: the table needs the columns {', '.join(SERIES)}")
    rows = []
    for line in lines[2:]:
        if line.startswith("over "):
            break
        times = cells_of(line, columns)
        twin = min(times["nvcc"], times["restrict"])
        rows.append((line.split()[0], {s: twin / times[s] for s in SERIES if s in times}))
    return sorted(rows, key=lambda row: -row[1]["pyk2cubin"])


def text(x: float, y: float, words: str, more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{more}>{escape(words)}</text>'


def bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y}" width="{width:.0f}" height="{BAR}" fill="{colour}"/>'


def draw_speed(y: float, speed: float, colour: str) -> list[str]:
    end = EVEN + DOUBLING * math.log2(speed)
    label = f"{speed:.0f}" if speed >= 10 else f"{speed:.2f}"
    return [
        bar(min(end, EVEN), y, max(abs(end - EVEN), 1), colour),
        text(max(end, EVEN) + 4, y + BAR, label, ' font-size="9"'),
    ]


def draw(card: str, rows: list[Row]) -> str:
    height = TOP + ROW * len(rows) + 8
    title = f"Times faster than the same algorithm in CUDA C, on an {card}. Log scale."
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="700" height="{height}"'
        ' font-family="sans-serif" font-size="12" fill="#212529">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(16, 22, title, ' font-size="14"'),
    ]
    for i, (name, colour) in enumerate(SERIES.items()):
        legend = "a specialist's rewrite" if name == "expert" else name
        parts += [bar(LEFT + 160 * i, 37, BAR, colour), text(LEFT + 160 * i + 14, 45, legend)]
    for row, (name, speeds) in enumerate(rows):
        y = TOP + ROW * row
        parts.append(text(LEFT - 8, y + 16, name, ' text-anchor="end"'))
        for i, (series, speed) in enumerate(speeds.items()):
            parts += draw_speed(y + (BAR + 1) * i, speed, SERIES[series])
    line = f'<path d="M{EVEN} {TOP - 6}V{height - 8}" stroke="#212529" stroke-dasharray="3"/>'
    return "\n".join([*parts, line, "</svg>"])


if __name__ == "__main__":
    table = sys.stdin.read().splitlines()
    print(draw(table[0], read_table(table)))
