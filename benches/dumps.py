"""Times `implicata import` beside DuckDB, lbzip2 and Oxigraph.

Usage: python benches/dumps.py ENTITIES.json.gz [TRIPLES.nt.gz]

The real entities and triples are repeated under new ids to about 600 MB each.
It needs `cargo build --release`, `pip install duckdb oxigraph`, pigz, and lbzip2.
"""

import gzip
import os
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


def compare(name: str, dump: Path, peer: str, *command: str | Path) -> None:
    ours, _ = timed(BINARY, "import", dump, "-o", dump.with_name("out.snapshot"))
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


def main() -> None:
    match sys.argv[1:]:
        case ["--duckdb", path]:
            run_duckdb(path)
        case [entities, *triples]:
            with tempfile.TemporaryDirectory() as name:
                peers(Path(name), entities, next(iter(triples), None))

        case _:
            raise SystemExit(__doc__)


if __name__ == "__main__":
    main()
