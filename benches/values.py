"""Times `mine --rules horn`, and scores `suggest --values` on the values that editors added.

Usage: python benches/values.py CORPUS

If AMIE holds the command that runs AMIE, it is timed too. It needs `cargo build --release`.
"""

import csv
import gzip
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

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


if __name__ == "__main__":
    root = Path(sys.argv[1] if sys.argv[1:] else sys.exit(__doc__))
    with tempfile.TemporaryDirectory() as temporary:
        for name in ["codex-m-train", "evolve-1"]:
            horn(root / "graphs" / f"{name}.tsv.gz", Path(temporary))
        guesses(root, Path(temporary))
