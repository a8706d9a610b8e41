"""Checks that pySHACL and PyShEx flag exactly the items that implicata counts as refuting.

Usage: python tests/shapes.py DUMP.nt

It needs `cargo build --release` and `pip install pyshacl PyShEx`.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import pyshacl  # type: ignore[import-not-found, unused-ignore]
import pyshex  # type: ignore[import-not-found, import-untyped, unused-ignore]
import rdflib  # type: ignore[import-not-found, unused-ignore]

BINARY = Path(__file__).resolve().parent.parent / "target" / "release" / "implicata"
ENTITY = "http://www.wikidata.org/entity/"

# A class, or none, and a rule.
CASES = [
    ("Q5", "P20 -> P570"),
    ("Q5", "P119 -> P570, P20"),
    ("Q5", "P227, P244 -> P214"),
    ("Q5", "P39 -> P21=Q6581097"),
    ("Q11424", "-> P577"),
    ("Q11424", "P57 -> P161"),
    ("Q16521", "P225 -> P105"),
    (None, "P20 -> P570"),
    (None, "P1435 -> P17"),
    (None, "P131, P625 -> P17"),
]


def run(*arguments: str | Path) -> str:
    result = subprocess.run([BINARY, *arguments], capture_output=True, text=True, check=False)
    assert result.returncode in (0, 1), result.stderr
    return result.stdout


def main(dump: str, directory: Path) -> None:
    graph = rdflib.Graph().parse(dump, format="nt")
    data, rules = directory / "data", directory / "rules"
    run("import", dump, "--attributes", "P21=Q6581097", "-o", data)
    for scope, rule in CASES:
        within = ["--class", scope] if scope else []
        rules.write_text(rule)
        check = json.loads(
            run("check", data, rule, *within, "--limit", "99999", "--format", "json")
        )
        refuting = {ENTITY + example["item"] for example in check["examples"]}

        shapes = run("check", data, rules, *within, "--format", "shacl")
        _, results, _ = pyshacl.validate(graph, shacl_graph=shapes, shacl_graph_format="turtle")
        flagged = {str(node) for node in results.objects(None, rdflib.SH.focusNode)}
        assert flagged == refuting, rule

        # PyShEx is slow, so it gets the refuting items and some others of the scope.
        rows = run("export", data, *within).splitlines()[1:]
        focus = refuting | {ENTITY + row.split("\t")[0] for row in rows[:: len(rows) // 100]}
        schema = run("check", data, rules, *within, "--format", "shex")
        verdicts = pyshex.ShExEvaluator(graph, schema, sorted(focus)).evaluate()
        assert {str(verdict.focus) for verdict in verdicts if not verdict.result} == refuting, rule
        print(f"{scope or 'all'}: {rule}: {len(refuting)} items, flagged by both", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(sys.argv[1] if sys.argv[1:] else sys.exit(__doc__), Path(name))
