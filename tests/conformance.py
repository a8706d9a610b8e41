"""Holds what implicata fetches from an endpoint against its import of the same triples.

    conformance.py PROGRAM URL TRIPLES [CASE...]

The endpoint must serve TRIPLES, which come from graph.py. Requests go through a proxy on loopback,
so that each case can say how many there were and how long the slowest took. If QUERY_LOG names a
file, every query is added to it with its time.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

PROGRAM, URL, TRIPLES = os.path.abspath(sys.argv[1]), sys.argv[2], os.path.abspath(sys.argv[3])
RICHER = (
    "P17=Q11,^P26,^P170,P39@P580,P19:Q515,P131:Q201,sitelink:enwiki,label:de,description:en,"
    "P214|P999,P569<1900,P2048>=50"
)
RULES = {
    "Q600": [
        "-> P18",
        "P131 -> P17",
        "P18 -> P17, P170, P2048",
        "P170 -> P17=Q11, sitelink:enwiki",
        "P131:Q201 -> label:de, description:en",
        "P18 -> P17|P2048",
        "P170 -> description:en",
        "P17 -> P2048>=50",
        "P131/P17=?v -> P17=?v",
    ],
    "Q5": [
        "P999 -> P570",
        "P20 -> P570",
        "P999 -> P20, P39@P580, P569<1900",
        "P39 -> P39@P580",
        "P999 -> P19:Q515, ^P170",
        "P39 -> P569<1900",
        "P569<1900 -> P214",
        "^P26=?v -> P26=?v",
    ],
}
# Engines plan differently for a class without subclasses.
RULES["Q700"] = RULES["Q600"]
times: list[float] = []
# Further parameters for every request.
extra: list[bytes] = []


def ask(form: bytes) -> tuple[int, bytes]:
    request = urllib.request.Request(URL, form, {"Accept": "application/sparql-results+json"})
    try:
        with urllib.request.urlopen(request) as response:
            return response.status, response.read()
    except urllib.error.HTTPError as error:
        return error.code, error.read()


class Proxy(BaseHTTPRequestHandler):
    """It drops the engine's headers, so that only its body can show a reply to be whole."""

    def do_GET(self) -> None:
        self.forward(urllib.parse.urlsplit(self.path).query.encode())

    def do_POST(self) -> None:
        self.forward(self.rfile.read(int(self.headers["Content-Length"])))

    def forward(self, form: bytes) -> None:
        start = time.monotonic()
        status, body = ask(b"&".join([form, *extra]))
        times.append(seconds := time.monotonic() - start)
        if "QUERY_LOG" in os.environ:
            query = urllib.parse.parse_qs(form.decode())["query"][0]
            with open(os.environ["QUERY_LOG"], "a") as log:
                log.write(json.dumps([seconds, status, query]) + "\n")
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def run(*arguments: str, given: str = "") -> str:
    done = subprocess.run(
        [PROGRAM, *arguments], check=False, input=given, text=True, capture_output=True
    )
    assert done.returncode == 0, f"{' '.join(arguments)}: {done.stderr}"
    return done.stdout


def report(*arguments: str) -> Any:  # noqa: ANN401
    return json.loads(run(*arguments, "--format", "json"))


def made(command: str, *options: str) -> str:
    """The snapshot that `import` or `fetch` makes with these options. Each is made once."""
    name = f"{command}-{abs(hash(options))}.snapshot"
    if not Path(name).exists():
        run(command, *[TRIPLES] * (command == "import"), *options, "-o", name)
    return name


def rows(data: str, *options: str) -> set[str]:
    return set(run("export", data, *options, "--format", "items").splitlines())


def same(ours: set[Any], theirs: set[Any], what: str) -> None:
    differing = [sorted(map(str, own))[:3] for own in (ours - theirs, theirs - ours)]
    assert ours and ours == theirs, f"{what}: only fetched, only imported: {differing}"


def whole(root: str) -> str:
    return made("import", "--class", root, "--attributes", RICHER)


def sample(root: str) -> str:
    return made("fetch", "--class", root, "--attributes", RICHER, "--sample", "40")


def scopes() -> None:
    Path("list.txt").write_text("".join(f"Q{n}\n" for n in range(990, 6000)))
    for scope in [
        "--class Q600",
        "--class Q601,Q201 --without P18",
        "--class Q5 --where P999",
        "--class Q600 --where P131:Q201 --where P17|P2048",
        "--class Q1 --where P999 --language de",
        "--where P999 --where ^P26",
        "--items list.txt --class Q5,Q515",
    ]:
        options = [*scope.split(), "--no-values"]
        ours, theirs = made("fetch", *options), made("import", *options)
        same(rows(ours), rows(theirs), scope)
        assert report("info", ours)["exact"], scope


def cells_and_values() -> None:
    for scope in ["--class Q600", "--class Q5 --where P39 --where P20 --where P17=Q11"]:
        options = [*scope.split(), "--attributes", RICHER]
        pair = made("fetch", *options), made("import", *options)
        same(rows(pair[0]), rows(pair[1]), scope)
        for rule in RULES[scope.split()[1]] + ["P18=?v -> P214=?v"]:
            ours, theirs = (
                report("check", own, rule, "--limit", "50", "--offline") for own in pair
            )
            for field in ["supporting", "refuting", "no_value", "examples"]:
                assert ours[field] == theirs[field], f"{scope}: {rule}: {field}"


def hierarchy() -> None:
    paintings = made("fetch", "--class", "Q600", "--no-values")
    theirs = made("import", "--class", "Q602", "--no-values")
    same(rows(paintings, "--class", "Q602"), rows(theirs), "narrowed")
    films = made("fetch", "--class", "Q700", "--sample", "5", "--no-values")
    assert len(rows(films, "--class", "Q1")) == len(rows(films))


def counts() -> None:
    for root, rules in RULES.items():
        for rule in rules:
            ours, theirs = report("check", sample(root), rule), report("check", whole(root), rule)
            for own in ours["parts"] + theirs["parts"]:
                own["expected"] = None
            for field in ["exact", "supporting", "refuting", "no_value", "parts"]:
                assert ours[field] == theirs[field], f"{rule}: {ours[field]}, not {theirs[field]}"


def worklists() -> None:
    works = RULES["Q600"][1:]
    for root, rules in [("Q600", works), ("Q700", works[:2]), ("Q5", RULES["Q5"][1:4])]:
        lists = []
        for data in [sample(root), whole(root)]:
            answers = "".join(json.dumps({"answer": "accept", "rule": own}) + "\n" for own in rules)
            run(
                "explore", data, "--json", "--offline", "--save", f"{data}.implicata", given=answers
            )
            found = report("missing", f"{data}.implicata")
            assert found["exact"]
            lists.append({(own["item"], own["attribute"]) for own in found["missing"]})
        same(lists[0], lists[1], root)


def printed_queries() -> None:
    for roots in ["Q600", "Q700", "Q601,Q201"]:
        data = made("import", "--class", roots, "--attributes", RICHER)
        excused = [own["item"] for own in report("check", data, "P131 -> P17")["examples"][:2]]
        answers: list[object] = [{"answer": "accept", "rule": own} for own in RULES["Q600"][1:]]
        answers += [{"answer": "exception", "item": own, "lacks": ["P17"]} for own in excused]
        given = "".join(json.dumps(own) + "\n" for own in answers)
        run("explore", data, "--json", "--save", f"{roots}.implicata", given=given)
        for place, rule in enumerate(report("report", f"{roots}.implicata")["rules"]):
            prefixes, select = rule["query"].split("SELECT", 1)
            query = f"{prefixes} SELECT (COUNT(*) AS ?n) WHERE {{ SELECT {select} }}"
            with urllib.request.urlopen(
                proxy, urllib.parse.urlencode({"query": query}).encode()
            ) as reply:
                count = int(json.load(reply)["results"]["bindings"][0]["n"]["value"])
            assert place > 0 or count == rule["refuting"] - len(excused), query
            assert "P17" in rule["conclusion"] or count == rule["refuting"], query


def names_and_expansion() -> None:
    options = ["--sample", "400", "--expand", "position held", "--expand", "P19", "--no-values"]
    provenance = report("info", made("fetch", "--class", "Human", *options))["provenance"]
    assert provenance["scope"]["classes"] == [["Q5"]]
    assert {"P39=Q20", "P39@P580", "P19:Q515"} <= set(provenance["requested"])
    redirected = made("fetch", "--class", "Q999", "--no-values")
    same(rows(redirected), rows(made("import", "--class", "Q600", "--no-values")), "redirect")


def first_question() -> None:
    for root in ["Q700", "Q5"]:
        before = len(times)
        prompt = json.loads(
            run("explore", "--class", root, "--json", "--save", root).splitlines()[0]
        )
        print(f"  {root}: {len(times) - before} requests")
        assert "question" in prompt
        assert rows(root) <= rows(made("import", "--class", root, "--no-values"))
        print(f"  {root}: content hash {report('info', root)['content_hash']}")


def edits() -> None:
    rule = json.dumps({"answer": "accept", "rule": RULES["Q600"][-1]})
    batches = []
    for data, options in [(made("fetch", "--class", "Q600"), []), (whole("Q600"), ["--offline"])]:
        run("explore", data, "--json", "--save", f"{data}.edits", given=rule)
        batch = run("missing", f"{data}.edits", "--format", "quickstatements", *options)
        batches.append({tuple(line.split("\t")[:3]) for line in batch.splitlines()})
    same(batches[0], batches[1], "statements")


def time_limit() -> None:
    """Every item matches this pattern, but finding that out takes Virtuoso longer than it is given."""
    slow = '?other wdt:P170 ?maker . FILTER(MD5(CONCAT(STR(?item), STR(?other))) < "1")'
    items = [own.split("\t")[0] for own in sorted(rows(whole("Q600"))) if own.startswith("Q")]
    Path("some.txt").write_text("\n".join(items[:800]) + "\n")
    options = ["--items", "some.txt", "--no-values"]
    extra.append(b"timeout=1000")
    try:
        same(
            rows(made("fetch", *options, "--pattern", slow)), rows(made("import", *options)), "cut"
        )
    finally:
        extra.clear()


CASES: list[Callable[[], None]] = [
    scopes,
    cells_and_values,
    hierarchy,
    counts,
    worklists,
    printed_queries,
    names_and_expansion,
    edits,
    first_question,
]
# This one runs only if it is named, since `timeout` is Virtuoso's parameter.
NAMED = {own.__name__: own for own in [*CASES, time_limit]}

server = ThreadingHTTPServer(("127.0.0.1", 0), Proxy)
threading.Thread(target=server.serve_forever, daemon=True).start()
proxy = f"http://127.0.0.1:{server.server_port}/sparql"
has_failed = False
with tempfile.TemporaryDirectory() as home:
    os.chdir(home)
    Path("config.toml").write_text(f"endpoint = '{proxy}'")
    for variable, place in {"CONFIG": "config.toml", "CACHE_DIR": "c", "DATA_DIR": "d"}.items():
        os.environ[f"IMPLICATA_{variable}"] = f"{home}/{place}"
    for case in [NAMED[name] for name in sys.argv[4:]] or CASES:
        times.clear()
        try:
            case()
            verdict = "ok"
        except (AssertionError, urllib.error.HTTPError) as error:
            has_failed, verdict = True, f"FAILED: {error}"
        print(
            f"{case.__name__}: {len(times)} requests, slowest {max(times, default=0):.1f} s, {verdict}",
            flush=True,
        )
sys.exit(has_failed)
