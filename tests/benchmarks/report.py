"""Keep each topic's latest results, and turn them into the table and chart of the manual."""

import json
import re
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

from tests.benchmarks.timing import Result

ROOT = Path(__file__).resolve().parents[2]
RESULTS = ROOT / ".benchmarks"
TOPICS = {
    "som": "Self-organizing maps",
    "kmeans": "k-means",
    "trees": "Trees and distances",
    "latent_class": "Latent classes",
    "unusual": "Unusual rows",
    "tables": "Reading files",
    "segment": "`segment`",
    "labs": "Labs",
    "plots": "Plots",
    "cold": "Cold starts",
}
CHARTED = ["som", "kmeans", "trees", "latent_class", "segment"]
HEADER = "| Work | seglab | Fastest peer | Speed-up | Target | Notes |\n|---|--:|---|--:|--:|---|"


def run_topic(topic):
    results = []
    for result in import_module(f"tests.benchmarks.bench_{topic}").run():
        print(table_row(result), flush=True)
        results.append(asdict(result))
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{topic}.json").write_text(json.dumps(results), encoding="utf-8")


def latest(topic):
    saved = json.loads((RESULTS / f"{topic}.json").read_text(encoding="utf-8"))
    return [Result(**fields) for fields in saved]


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def fastest_peer(result):
    """Its name, and how many times longer than seglab it took."""
    name = min(result.peers, key=result.peers.get)
    return name, result.peers[name] / result.seconds


def table_row(result):
    peer = speed_up = target = ""
    if result.peers:
        name, ratio = fastest_peer(result)
        peer = f"{name}, {duration(result.peers[name])}"
        speed_up = f"{ratio:,.{0 if ratio >= 100 else 1 if ratio >= 1 else 2}f}×"
        if result.target:
            target = f"{result.target:.3g}×" + " **missed**" * (ratio < result.target)
    cells = [result.work, duration(result.seconds), peer, speed_up, target, result.note]
    return f"| {' | '.join(cells)} |"


def write_page():
    lines = [HEADER]
    for topic, title in TOPICS.items():
        lines += [f"| **{title}** | | | | | |", *map(table_row, latest(topic))]
    page = ROOT / "docs" / "performance.md"
    before, after = re.split(r"\| Work \|.*?\n\n", page.read_text(encoding="utf-8"), flags=re.S)
    page.write_text(before + "\n".join(lines) + "\n\n" + after, encoding="utf-8")
    results = [r for topic in CHARTED for r in latest(topic) if r.peers and r.target]
    draw_chart(results, ROOT / "docs" / "images" / "speed.png")


def draw_chart(results, path):
    from matplotlib.figure import Figure

    from seglab.plots.style import COLORS, INK

    ax = Figure(figsize=(10, 1 + 0.24 * len(results)), layout="constrained").subplots()
    peers, ratios = zip(*map(fastest_peer, results), strict=True)
    rows, targets = range(len(results)), [result.target for result in results]
    colors = [COLORS[0] if r >= t else COLORS[5] for r, t in zip(ratios, targets, strict=True)]
    ax.barh(rows, [ratio - 1 for ratio in ratios], left=1, color=colors)
    ax.scatter(targets, rows, marker="D", s=16, c="white", ec=INK, zorder=3, label="Target")
    for row, peer, ratio, target in zip(rows, peers, ratios, targets, strict=True):
        ax.text(max(ratio, target) * 1.12, row, f"{ratio:.1f}× {peer}", va="center", size=8)
    ax.set_yticks(rows, [result.work.replace("`", "") for result in results], size=8)
    ax.set(xscale="log", xlim=(min(1, *ratios), 8 * max(ratios)), ylim=(len(results), -1))
    ax.set_xlabel("Times faster than the fastest peer (orange: target missed)")
    ax.xaxis.set_major_formatter("{x:g}×")
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(loc="upper right")
    ax.figure.savefig(path, dpi=100)
