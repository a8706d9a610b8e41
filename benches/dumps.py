"""Times `implicata import` beside DuckDB, lbzip2 and Oxigraph, then on ten million items.

Usage: python benches/dumps.py ENTITIES.json.gz [TRIPLES.nt.gz]

The real entities and triples are repeated under new ids to about 600 MB each.
It needs `cargo build --release`, `pip install duckdb oxigraph`, pigz, lbzip2, and 12 GB of disk.
"""

import gzip
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

BINARY = str(Path(__file__).parent.parent / "target" / "release" / "implicata")
SIZE = 600_000_000

# The least that gives each item's properties. It reads no ranks and no labels.
DUCKDB = """
SELECT property, count(*) FROM (
  SELECT unnest(json_keys(claims)) AS property
  FROM read_json(?, format = 'array', columns = {id: 'VARCHAR', claims: 'JSON'},
                 maximum_object_size = 67108864)
) GROUP BY property
"""


def run_duckdb(path: str) -> None:
    import duckdb  # type: ignore[import-not-found, unused-ignore]

    print(len(duckdb.execute(DUCKDB, [path]).fetchall()))


def timed(*command: str | Path) -> tuple[float, int]:
    """The best wall time of three runs, or of one if it is slow, and the peak memory in MB."""
    runs: list[tuple[float, int]] = []
    while len(runs) < 3 and sum(run[0] for run in runs) < 10:
        start = time.perf_counter()
        null = subprocess.DEVNULL
        process = subprocess.Popen(command, stdin=null, stdout=null, stderr=null)
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            raise SystemExit(f"failed: {command}")
        runs.append((time.perf_counter() - start, usage.ru_maxrss // 1024))
    return min(runs)


def write_dump(path: Path, entities: Iterator[bytes]) -> None:
    with path.open("wb") as file:
        file.write(b"[\n" + next(entities))
        file.writelines(b",\n" + entity for entity in entities)
        file.write(b"\n]\n")


def repeated(source: str) -> Iterator[bytes]:
    with gzip.open(source) as file:
        lines = [line.strip().rstrip(b",") for line in file if line.startswith(b"{")]
    own_id = re.compile(rb'"id": ?"Q\d+"')
    for copy in range(SIZE // sum(map(len, lines)) + 1):
        for index, line in enumerate(lines):
            yield own_id.sub(b'"id":"Q%d"' % (1 + copy * len(lines) + index), line, count=1)


def generated(count: int) -> Iterator[bytes]:
    """Items Q1 and up, shuffled as in a real dump, with about 12 properties each.

    A tenth are humans.
    """
    rng = random.Random(1)
    bare = b'"P%d":[{"mainsnak":{"snaktype":"somevalue"},"rank":"normal"}]'
    rows = [
        b",".join(bare % p for p in {32 + int(3000 * rng.random() ** 4) for _ in range(12)})
        for _ in range(50_000)
    ]
    for n in range(count):
        yield (
            b'{"id":"Q%d","labels":{"en":{"value":"Item %x of the set %x"}},"claims":{%s,"P31":'
            b'[{"mainsnak":{"snaktype":"value","datavalue":{"value":{"id":"Q%d"}}},"rank":"normal"}]}}'
        ) % (
            1 + n * 7_919_993 % count,
            rng.getrandbits(48),
            rng.getrandbits(32),
            rng.choice(rows),
            5 if rng.random() < 0.1 else 6 + int(20_000 * rng.random() ** 4),
        )


def compare(name: str, dump: Path, peer: str, *command: str | Path) -> None:
    ours, _ = timed(BINARY, "import", dump, "--no-values", "-o", dump.with_name("out.snapshot"))
    theirs, _ = timed(*command)
    print(f"{name:<10} {ours:.2f} s, {peer} {theirs:.2f} s: {theirs / ours:.1f}x", flush=True)


def peers(directory: Path, entities: str, triples: str | None) -> None:
    plain = directory / "dump.json"
    write_dump(plain, repeated(entities))
    for packer in ["pigz", "lbzip2"]:
        subprocess.run([packer, "--keep", "--force", plain], check=True)
    packed, bzipped = Path(f"{plain}.gz"), Path(f"{plain}.bz2")
    compare("plain", plain, "DuckDB", sys.executable, __file__, "--duckdb", plain)
    compare("gzip", packed, "DuckDB", sys.executable, __file__, "--duckdb", packed)
    compare("bzip2", bzipped, "lbzip2 -dc", "lbzip2", "-dc", bzipped)
    if triples is not None:
        rdf, text = directory / "dump.nt", gzip.decompress(Path(triples).read_bytes())
        with rdf.open("wb") as file:
            for copy in range(1, SIZE // len(text) + 2):
                file.write(re.sub(rb"/Q\d*?(\d{1,7})>", rb"/Q%d\1>" % copy, text))
        convert = ["convert", "--lenient", "--from-file", str(rdf), "--to-format", "nt"]
        compare("N-Triples", rdf, "oxigraph convert", "oxigraph", *convert)


def scale(directory: Path) -> None:
    dump, snapshot = directory / "generated.json", directory / "generated.snapshot"
    for count in [2_500_000, 5_000_000, 10_000_000]:
        write_dump(dump, generated(count))
        seconds, memory = timed(BINARY, "import", dump, "--no-values", "-o", snapshot)
        print(f"{count:>10,} items: {seconds:.1f} s, {memory} MB", flush=True)
    os.environ["IMPLICATA_DATA_DIR"] = str(directory)
    check, _ = timed(BINARY, "check", snapshot, "P32, P33 -> P34")
    first, _ = timed(BINARY, "explore", snapshot, "--class", "Q5", "--json")
    print(f"check {check:.2f} s; first question on a class of a million {first:.2f} s")


def main() -> None:
    match sys.argv[1:]:
        case ["--duckdb", path]:
            run_duckdb(path)
        case [entities, *triples]:
            with tempfile.TemporaryDirectory() as name:
                peers(Path(name), entities, next(iter(triples), None))
                scale(Path(name))
        case _:
            raise SystemExit(__doc__)


if __name__ == "__main__":
    main()
