"""Times `mine --rules horn` and values mode, and scores both against the values that editors added.

Usage: python benches/values.py CORPUS

If AMIE holds the command that runs AMIE, it is timed too. It needs `cargo build --release`.
"""

import csv
import gzip
import json
import os
import random
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

BINARY = str(Path(__file__).parent.parent / "target" / "release" / "implicata")


def measure(command: list[str], runs: int) -> tuple[float, int]:
    """The median seconds of a command, with its peak memory in MB."""
    results = []
    for _ in range(runs):
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            sys.exit(f"{command} failed")
        results.append((time.perf_counter() - start, usage.ru_maxrss // 1024))
    return sorted(results)[runs // 2]


def horn(packed: Path, directory: Path) -> None:
    plain, tenfold = directory / "plain.tsv", directory / "tenfold.tsv"
    plain.write_bytes(gzip.decompress(packed.read_bytes()))
    # Each copy has its own subjects. Entities that are only values are shared, and become hubs.
    with plain.open() as lines:
        subjects = {line.split()[0] for line in lines}
    with tenfold.open("w") as file:
        for copy in range(10):
            with plain.open() as lines:
                for words in map(str.split, lines):
                    print(
                        *(
                            f"{w}{copy if w in subjects else 0}" if w[0] == "Q" else w
                            for w in words
                        ),
                        file=file,
                    )
    (seconds, memory), (longer, _) = (
        measure([BINARY, "mine", str(path), "--rules", "horn", "--format", "csv"], 5)
        for path in [plain, tenfold]
    )
    print(
        f"{packed.name}: {seconds:.3f} s, {memory} MB; ten times the triples take {longer / seconds:.1f} times as long"
    )
    if command := os.environ.get("AMIE"):
        theirs, their_memory = measure([*shlex.split(command), str(plain)], 1)
        print(f"  AMIE: {theirs:.1f} s, {their_memory} MB; {theirs / seconds:.0f} times as long")


def guesses(corpus: Path, directory: Path) -> None:
    data, queries = directory / "mixed.snapshot", directory / "queries"
    subprocess.run([BINARY, "import", corpus / "rdf/mixed.nt.gz", "-o", data], check=True)
    with (corpus / "fixes/fixes.tsv").open() as file:
        fixes = [row for row in csv.reader(file, delimiter="\t") if row[4].startswith("Q")]
    for kind in ["requires", "inverse"]:
        rows = [row for row in fixes if row[0] == kind]
        queries.write_text("".join(f"{row[2]} {row[3]}\n" for row in rows))
        options = ["--limit", "1", "--include-sensitive", "--format", "json"]
        start = time.perf_counter()
        output = subprocess.check_output([BINARY, "suggest", data, "--values", queries, *options])
        seconds = time.perf_counter() - start
        scored = [
            (guess["score"], guess["value"] == row[4])
            for row, line in zip(rows, output.splitlines(), strict=True)
            for guess in json.loads(line)["values"]
        ]
        sure = [is_right for score, is_right in scored if score >= 0.9]
        print(
            f"{len(rows)} {kind} fixes in {seconds:.2f} s: {sum(own[1] for own in scored) / len(rows):.1%} guessed;"
        )
        print(
            f"  {len(sure) / len(rows):.1%} scored 0.9 or more, of which {sum(sure) / max(len(sure), 1):.1%} right"
        )


Json = dict[str, Any]


def play(
    data: Path, file: Path, questions: int, answers: Callable[[Json], list[Json]]
) -> list[float]:
    """Answers so many questions of values mode. Gives the seconds to the first, and then of each answer."""
    command = [BINARY, "explore", str(data), "--mode", "values", "--json", "--save", str(file)]
    start = time.perf_counter()
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as child:
        assert child.stdin and child.stdout
        reply = json.loads(child.stdout.readline())
        times = [time.perf_counter() - start]
        for _ in range(questions):
            for answer in answers(reply["question"]) if "question" in reply else []:
                start = time.perf_counter()
                print(json.dumps(answer), file=child.stdin, flush=True)
                reply = json.loads(child.stdout.readline())
                times.append(time.perf_counter() - start)
                assert "stored" in reply, reply
    return times


def foresight(corpus: Path, directory: Path) -> None:
    """The expert accepts the inverse constraints that editors enforce, and skips the rest."""
    with (corpus / "fixes/constraints.tsv").open() as lines:
        true = {
            (f"^{a}=?v", f"{b}=?v") for kind, a, b in map(str.split, lines) if kind == "inverse"
        }

    def answers(question: Json) -> list[Json]:
        held = [own for own in question["conclusion"] if (*question["premise"], own) in true]
        return [{"answer": "accept", "conclusion": held} if held else {"answer": "skip"}]

    file = directory / "evolve.implicata"
    play(corpus / "graphs/evolve-1.tsv.gz", file, 25, answers)
    report = json.loads(subprocess.check_output([BINARY, "missing", file, "--format", "json"]))
    found = {
        (own["item"], own["attribute"].split("=")[0], own["value"]) for own in report["missing"]
    }
    with gzip.open(corpus / "graphs/evolve-2.tsv.gz", "rt") as later:
        made = found & {tuple(line.split()) for line in later}
    print(
        f"25 questions on evolve-1 give {len(found)} statements, of which {len(made)} are in evolve-2"
    )


def latency(directory: Path) -> None:
    """Fifty symmetric properties, each of which links 20,000 pairs."""
    rng, graph = random.Random(1), directory / "pairs.tsv"
    with graph.open("w") as file:
        for number in range(500_000):
            a, b = rng.sample(range(1, 300_000), 2)
            print(f"Q{a} P{9000 + number % 50} Q{b}", file=file)
            if rng.random() < 0.85:
                print(f"Q{b} P{9000 + number % 50} Q{a}", file=file)

    def answers(question: Json) -> list[Json]:
        pair = {key: question["examples"][0][key] for key in ["item", "value"]}
        last = rng.choice([{"answer": "accept"}, {"answer": "accept"}, {"answer": "skip"}])
        return [{"answer": rng.choice(["exception", "wrong"]), **pair}, last]

    first, *times = play(graph, directory / "pairs.implicata", 50, answers)
    median, slow = (sorted(times)[len(times) * share // 100] * 1000 for share in [50, 95])
    print(
        f"A million pairs: first question in {first:.1f} s, answers in {median:.1f} ms, p95 {slow:.1f} ms"
    )


if __name__ == "__main__":
    root = Path(sys.argv[1] if sys.argv[1:] else sys.exit(__doc__))
    with tempfile.TemporaryDirectory() as temporary:
        for name in ["codex-m-train", "evolve-1"]:
            horn(root / "graphs" / f"{name}.tsv.gz", Path(temporary))
        guesses(root, Path(temporary))
        foresight(root, Path(temporary))
        latency(Path(temporary))
