"""A Markdown table and a chart of the results."""

import statistics

from .libraries import OURS


def duration(seconds):
    if seconds is None:
        return ""
    scale, unit = (1e6, "us") if seconds < 0.9995e-3 else (1e3, "ms") if seconds < 0.9995 else (1, "s")
    return f"{seconds * scale:.3g} {unit}"


def ratio(speedup):
    return f"{speedup:.2f}x" if speedup >= 1 else f"**{speedup:.2f}x**"


def table(title, rows):
    names = list(dict.fromkeys([OURS, *(name for row in rows for name in row.seconds)]))
    lines = [[title, *names, "GB/s", "against the best peer"], ["---", *["--:"] * (len(names) + 2)]]
    for row in rows:
        rate = f"{row.bytes / row.seconds[OURS] / 1e9:.0f}" if row.bytes else ""
        lines.append([row.name, *(duration(row.seconds.get(name)) for name in names), rate, ratio(row.speedup)])
    lines.append(
        ["geometric mean", *[""] * (len(names) + 1), f"{statistics.geometric_mean(r.speedup for r in rows):.2f}x"]
    )
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def chart(rows, title, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 1.2 + 0.24 * len(rows)), layout="constrained")
    axes = figure.subplots()
    speedups = [row.speedup for row in rows]
    colours = ["tab:blue" if speedup >= 1 else "tab:red" for speedup in speedups]
    bars = axes.barh([row.name for row in rows], [speedup - 1 for speedup in speedups], left=1, color=colours)
    axes.bar_label(bars, [f"{row.speedup:.2f}x {row.best_peer}" for row in rows], padding=3, fontsize=8)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xlabel="speed against the fastest peer", xlim=(min(*speedups, 1) / 3, max(*speedups, 1) * 4))
    axes.set_ylim(len(rows) - 0.4, -0.6)
    figure.suptitle(title)
    figure.savefig(path, dpi=110)
