"""Times the Python module beside the command, and a large worklist becoming a frame.

Usage: python benches/module.py

It needs `pip install '.[pandas]'` and `cargo build --release`. Both sides open the same file, do
the same job and write the same report.
"""

import random
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

import implicata

BINARY = Path(__file__).resolve().parent.parent / "target" / "release" / "implicata"


def best(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(5))


def write_items(count: int) -> None:
    """Items of 40 types, each with most of the 15 properties of its type."""
    rng = random.Random(1)
    usual = [rng.sample(range(100, 500), 15) for _ in range(40)]
    with Path("items.tsv").open("w") as file:
        print("item\tlabel\tattributes", file=file)
        for number in range(count):
            has = " ".join(f"P{own}" for own in usual[number % 40] if rng.random() < 0.93)
            print(
                f"Q{number + 1000}\tItem number {number}\tP31 P31=Q{number % 40 + 1} {has}",
                file=file,
            )


def compare(line: str, call: Callable[[], object]) -> None:
    def run() -> None:
        subprocess.run([BINARY, *line.split()], check=True, capture_output=True)

    theirs, ours = best(run), best(call)
    print(f"  {line.split()[0]:<8} {theirs * 1000:7.0f} ms, Python {ours / theirs:.2f} times that")


def measure(count: int) -> None:
    print(f"{count:,} items")
    write_items(count)
    compare("import items.tsv -o data", lambda: implicata.read_dump("items.tsv").save("data"))
    jobs: dict[str, Callable[[implicata.Data], implicata.Report]] = {
        "check data P31->P31=Q1": lambda data: data.check("P31->P31=Q1"),
        "mine data": lambda data: data.mine(),
        "missing data": lambda data: data.missing(),
        "suggest data Q1000": lambda data: data.suggest("Q1000"),
        "lattice data": lambda data: data.lattice(),
    }
    for line, job in jobs.items():
        compare(f"{line} -o out.md", lambda job=job: job(implicata.open("data")).save("out.md"))  # type: ignore[misc]
    worklist = implicata.open("data").missing()
    print(f"  {len(worklist):,} entries become a frame in {best(worklist.to_pandas):.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory, chdir(directory):
        measure(20_000)
        measure(1_000_000)
