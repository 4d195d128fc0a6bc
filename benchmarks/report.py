"""`python -m benchmarks.report` puts the last results into docs/performance.md, its chart and the README."""

import json
import re

from matplotlib import pyplot, rcParams

from .__main__ import RESULTS, SUITES
from .harness import ROOT, Row

FIRST = ["conllu", "records", "formats", "dataset", "training"]
CHART = ROOT / "docs" / "performance.svg"


def figure(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        value, unit = value * 1000, "ms"
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def times(ratio: float) -> str:
    return f"{ratio:,.0f}x" if ratio >= 20 else f"{ratio:.2f}x" if ratio < 2 else f"{ratio:.1f}x"


def line_of(row: Row) -> str:
    is_short = row.floor is not None and row.ratio < row.floor
    cells = (
        row.work,
        figure(row.ours, row.unit),
        f"{row.peak_mb:.0f} MB" if row.peak_mb else "",
        row.peer,
        figure(row.theirs, row.unit),
        f"**{row.ratio:.2f}x**" if is_short else times(row.ratio),
        times(row.floor) if row.floor else "",
    )
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def section_of(suite: dict) -> str:
    head = "| Work | recordio | Memory | Peer | Its figure | Ratio | Floor |\n|---|--:|--:|---|--:|--:|--:|"
    return "\n".join(
        [f"## {suite['title']}\n\n{suite['method'].strip()}\n\n{head}", *map(line_of, suite["rows"])]
    )


def draw(rows: list[Row]) -> None:
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "recordio", "font.size": 10})
    chart, axes = pyplot.subplots(figsize=(8, 0.8 + 0.34 * len(rows)), layout="constrained")
    bars = axes.barh([row.headline for row in rows], [row.ratio for row in rows], color="#2a6f97")
    axes.bar_label(bars, [f"{times(row.ratio)} {row.peer}" for row in rows], padding=4)
    axes.axvline(1, color="#c44536", linewidth=1)
    axes.set(xlabel="Times as fast as the peer, which is the red line", xlim=(0, 1.35 * max(bars.datavalues)))
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    chart.savefig(CHART, metadata={"Date": None, "Creator": None})


def replace_between(path, name: str, text: str) -> None:
    pattern = re.compile(f"(<!-- {name} -->\n).*(<!-- end of {name} -->)", re.DOTALL)
    path.write_text(pattern.sub(lambda match: f"{match[1]}{text}\n{match[2]}", path.read_text()))


def main() -> None:
    suites = [json.loads((RESULTS / f"{name}.json").read_text()) for name in dict.fromkeys(FIRST + SUITES)]
    for suite in suites:
        suite["rows"] = [Row(**row) for row in suite["rows"]]
    machines = "; ".join(dict.fromkeys(suite["machine"] for suite in suites))
    sections = [f"The machine: {machines}.", *map(section_of, suites)]
    replace_between(ROOT / "docs" / "performance.md", "results", "\n\n".join(sections))

    headlines = [row for suite in suites for row in suite["rows"] if row.headline]
    draw(headlines)
    lines = [f"| {row.headline} | {times(row.ratio)} | {row.peer} |" for row in headlines]
    table = "\n".join(["| Work | Times as fast | Peer |", "|---|--:|---|", *lines])
    replace_between(ROOT / "README.md", "headlines", f"{table}\n\n![The table as bars](docs/performance.svg)")


if __name__ == "__main__":
    main()
