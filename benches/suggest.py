"""Scores `implicata suggest` on queries that each hide one property.

Usage: python benches/suggest.py TRAIN QUERIES.tsv.gz...

A row of queries has the columns item, attributes and hidden. It needs `cargo build --release`.
"""

import csv
import gzip
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BINARY = Path(__file__).parent.parent / "target" / "release" / "implicata"


def score(train: str, queries: Path, sets: Path) -> None:
    with gzip.open(queries, "rt") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    sets.write_text("".join(row["attributes"] + "\n" for row in rows))
    options = ["--limit", "5", "--include-sensitive", "--format", "json"]
    start = time.perf_counter()
    output = subprocess.check_output([BINARY, "suggest", train, "--queries", sets, *options])
    seconds = time.perf_counter() - start
    ranked = [[s["attribute"] for s in json.loads(n)["suggestions"]] for n in output.splitlines()]
    top1, top5 = (
        sum(row["hidden"] in found[:k] for row, found in zip(rows, ranked, strict=True)) / len(rows)
        for k in [1, 5]
    )
    print(f"{queries.name}: top-1 {top1:.2%}, top-5 {top5:.2%}; {len(rows)} in {seconds:.2f} s")


if __name__ == "__main__":
    for argument in sys.argv[2:] or sys.exit(__doc__):
        with tempfile.TemporaryDirectory() as directory:
            score(sys.argv[1], Path(argument), Path(directory) / "sets")
