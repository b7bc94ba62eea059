"""Keep each topic's latest results, and turn them into the table of the manual."""

import json
import re
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

from tests.benchmarks.timing import Result

ROOT = Path(__file__).resolve().parents[2]
RESULTS = ROOT / ".benchmarks"
TOPICS = ["som", "kmeans", "trees", "latent_class", "segment", "tables", "labs", "cold"]
HEADER = "| Work | seglab | Fastest peer | Speed-up | Notes |\n|---|--:|---|--:|---|"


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


def times(ratio):
    return f"{ratio:,.{0 if ratio >= 10 else 1 if ratio >= 1 else 2}f}×"


def table_row(result):
    peer = speed_up = ""
    if result.peers:
        name = min(result.peers, key=result.peers.get)
        peer = f"{name}, {duration(result.peers[name])}"
        speed_up = times(result.peers[name] / result.seconds)
    return f"| {' | '.join([result.work, duration(result.seconds), peer, speed_up, result.note])} |"


def write_page():
    lines = [HEADER, *(table_row(result) for topic in TOPICS for result in latest(topic))]
    page = ROOT / "docs" / "performance.md"
    before, after = re.split(r"\| Work \|.*?\n\n", page.read_text(encoding="utf-8"), flags=re.S)
    page.write_text(before + "\n".join(lines) + "\n\n" + after, encoding="utf-8")
