"""Times `mine` and `lattice` beside odis and pyfim, whole process against whole process.

Usage: python benches/peers.py [CONTEXT.cxt ...]

Without arguments it generates a tall, a wide, a sparse and a dense context.
It needs `cargo build --release` and `pip install odis-python pyfim`.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BINARY = Path(__file__).parent.parent / "target" / "release" / "implicata"
PATIENCE = 30
MAX_DRAWN = 2000
MIN_SUPPORT = 100
MIN_CONFIDENCE = 0.9

# Objects, attributes and density.
SHAPES = {
    "tall": (200_000, 16, 0.25),
    "wide": (25, 400, 0.08),
    "sparse": (3000, 120, 0.015),
    "dense": (150, 22, 0.7),
}


def run_odis(path: str) -> None:
    import odis  # type: ignore[import-not-found, import-untyped, unused-ignore]

    print(len(odis.FormalContext.from_file(path).canonical_basis_optimised()))


def run_drawing(path: str) -> None:
    import odis  # type: ignore[import-not-found, import-untyped, unused-ignore]

    print(len(odis.FormalContext.from_file(path).draw_svg("sugiyama")))


def run_closed_sets(path: str) -> None:
    import fim  # type: ignore[import-not-found, unused-ignore]

    rows = [line.split() for line in Path(path).read_text().splitlines()]
    print(len(fim.fpgrowth(rows, target="c", supp=-1, zmin=0)))


def run_pyfim(path: str) -> None:
    import fim  # type: ignore[import-not-found, unused-ignore]

    # It reads FIMI, which suits it better than a cross table.
    rows = [line.split() for line in Path(path).read_text().splitlines()]
    rules = fim.fpgrowth(
        rows, target="r", supp=-MIN_SUPPORT, conf=100 * MIN_CONFIDENCE, mode="o", zmin=1
    )
    print(len(rules))


def seconds(command: list[str]) -> float | None:
    """The best of up to five runs; None if one takes too long."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 3:
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            try:
                process.communicate(timeout=PATIENCE)
            except subprocess.TimeoutExpired:
                process.kill()
                return None
        if process.returncode != 0:
            raise SystemExit(f"failed: {command}")
        times.append(time.perf_counter() - start)
    return min(times)


def generate(directory: Path, name: str) -> Path:
    objects, attributes, density = SHAPES[name]
    rng = random.Random(name)
    lines = ["B", "", str(objects), str(attributes), ""]
    lines += [f"g{g}" for g in range(objects)] + [f"m{m}" for m in range(attributes)]
    for _ in range(objects):
        lines.append("".join(".X"[rng.random() < density] for _ in range(attributes)))
    path = directory / f"{name}.cxt"
    path.write_text("\n".join(lines) + "\n")
    return path


def compare(job: str, ours: float | None, peer: str, theirs: float | None) -> None:
    if ours is None:
        print(f"  {job:<12} over {PATIENCE} s")
        return
    sign, other = (">", float(PATIENCE)) if theirs is None else ("", theirs)
    print(f"  {job:<12} {ours:.3f} s, {peer} {sign}{other:.3f} s: {sign}{other / ours:.1f}x")


def measure(path: Path, directory: Path) -> None:
    print(path.stem, flush=True)
    mine = [str(BINARY), "mine", str(path), "--format", "csv", "--rules"]
    odis = seconds([sys.executable, __file__, "--odis", str(path)])
    compare("canonical", seconds([*mine, "canonical"]), "odis", odis)

    fimi = str(directory / "context.fimi")
    subprocess.run([BINARY, "export", path, "-o", fimi], check=True, capture_output=True)
    pyfim = seconds([sys.executable, __file__, "--pyfim", fimi])
    limits = ["--min-support", str(MIN_SUPPORT), "--min-confidence", str(MIN_CONFIDENCE)]
    for job in ["luxenburger", "concise"]:
        compare(job, seconds([*mine, job, *limits]), "pyfim", pyfim)

    lattice = [str(BINARY), "lattice", str(path), "--format"]
    found = json.loads(subprocess.run([*lattice, "json"], check=True, capture_output=True).stdout)
    if not found["cut"]:
        closed = seconds([sys.executable, __file__, "--closed", fimi])
        compare("lattice", seconds([*lattice, "json"]), "pyfim, closed sets only,", closed)
    if len(found["concepts"]) <= MAX_DRAWN:
        drawn = seconds([sys.executable, __file__, "--draw", str(path)])
        whole = ["svg", "--max-concepts", str(MAX_DRAWN)]
        compare("drawing", seconds([*lattice, *whole]), "odis", drawn)


def main() -> None:
    match sys.argv[1:]:
        case ["--odis", path]:
            run_odis(path)
        case ["--pyfim", path]:
            run_pyfim(path)
        case ["--draw", path]:
            run_drawing(path)
        case ["--closed", path]:
            run_closed_sets(path)
        case paths:
            with tempfile.TemporaryDirectory() as name:
                directory = Path(name)
                for context in [Path(p) for p in paths] or [generate(directory, s) for s in SHAPES]:
                    measure(context, directory)


if __name__ == "__main__":
    main()
