"""Checks that queries/item_lists.sql gives the same snapshot as `implicata import`.

Usage: python tests/spark.py DUMP...

It needs `cargo build --release`, Java, and `pip install pyspark`. Spark runs in local mode.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BINARY = ROOT / "target" / "release" / "implicata"


def content(source: Path, directory: Path) -> tuple[str, list[list[str]]]:
    """The content hash, and the Horn rules, whose counts show the values."""
    snapshot = directory / "out.snapshot"
    subprocess.run([BINARY, "import", source, "-o", snapshot], check=True)
    info = subprocess.check_output([BINARY, "info", snapshot, "--format", "json"])
    horn: list[str | Path] = [BINARY, "mine", snapshot, "--rules", "horn", "--format", "csv"]
    header, *rules = csv.reader(subprocess.check_output(horn, text=True).splitlines())
    # The later columns hold property labels and the file's name, which differ.
    width = header.index("conclusion") + 1
    return str(json.loads(info)["content_hash"]), [rule[:width] for rule in rules]


def check(dump: Path, directory: Path) -> None:
    lists = directory / "lists"
    spark = ["spark-sql", "--master", "local[2]", "--conf", "spark.ui.enabled=false"]
    spark += ["--conf", "spark.driver.host=127.0.0.1", "--silent"]
    for variable in [f"dump={dump}", f"out={lists}", "language=en"]:
        spark += ["-d", variable]
    spark += ["-f", str(ROOT / "queries" / "item_lists.sql")]
    subprocess.run(
        spark, check=True, cwd=directory, env=os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"}
    )
    assert content(lists, directory) == content(dump, directory), dump
    print(f"{dump.name}: the same")


if __name__ == "__main__":
    for argument in sys.argv[1:] or sys.exit(__doc__):
        with tempfile.TemporaryDirectory() as name:
            check(Path(argument).resolve(), Path(name))
