"""Data, its reports and its frames, held against the command."""

import io
import json
import random
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import get_args

import implicata
import pandas
import pytest
from implicata.arguments import RuleKind

COMMAND = Path(sys.executable).with_name("implicata")
GUIDE = Path(__file__).parents[2] / "docs" / "python.md"


def command(*arguments: str) -> str:
    return subprocess.check_output([COMMAND, *arguments], text=True, stdin=subprocess.DEVNULL)


def write_dump(name: str, kept: float) -> None:
    """Humans of whom some have died, and this share of those has a date for it."""
    rng = random.Random(1)

    def claim(value: str) -> list[object]:
        snak = {"snaktype": "value", "datavalue": {"value": {"id": value}}}
        return [{"rank": "normal", "mainsnak": snak}]

    with Path(name).open("w") as file:
        for number in range(100, 1100):
            has = [f"P{own}" for own in range(100, 112) if rng.random() < 0.4]
            is_dead, is_dated = rng.random() < 0.3, rng.random() < kept
            has += ["P20"] * is_dead + ["P570"] * (is_dead and is_dated)
            claims = {own: claim("Q9") for own in has} | {"P31": claim("Q5")}
            print(json.dumps({"id": f"Q{number}", "claims": claims}), file=file)


def test_the_guide_runs() -> None:
    write_dump("wikidata-20251229-all.json.gz", 0.6)
    write_dump("wikidata-20261228-all.json.gz", 0.95)
    changes, exploring = re.findall(r"```python\n(.*?)```", GUIDE.read_text(), re.DOTALL)
    exec(changes, {})
    table = pandas.read_csv("changes.csv").set_index("rule")
    rule = "place of death → date of death"
    assert table["old_confidence"][rule] < 0.7 and table["new_confidence"][rule] > 0.9
    assert "place of death" in Path("changes.svg").read_text()
    names: dict[str, pandas.DataFrame] = {}
    exec(exploring, names)
    assert len(names["worklist"]) > 100


@pytest.mark.parametrize("kind", [own for own in get_args(RuleKind) if own != "horn"])
def test_a_frame_of_rules_is_the_command_s_csv(kind: RuleKind) -> None:
    text = command("mine", "sample", "--rules", kind, "--format", "csv")
    theirs = pandas.read_csv(io.StringIO(text)).drop(columns="provenance")
    ours = implicata.open("sample").mine(kind).to_pandas()
    assert list(ours.columns) == list(theirs.columns) and len(ours) == len(theirs) > 0
    for column in ours.columns:
        if ours[column].dtype == object:
            assert list(ours[column]) == list(theirs[column].astype(object).fillna(""))
        else:
            assert list(ours[column]) == pytest.approx(list(theirs[column]), abs=1e-6, nan_ok=True)


def test_reports_have_fields_formats_and_displays() -> None:
    data = implicata.open(Path("sample"))
    finding = data.check("P11245 -> P2397")
    assert (len(data), finding.supporting, finding.refuting) == (14165, 2152, 146)
    assert str(finding) == command("check", "sample", "P11245 -> P2397")
    assert not hasattr(finding, "nothing") and "refuting" in dir(finding)
    worklist = data.missing()
    assert len(worklist) == len(worklist.to_pandas()) == worklist.total
    assert "These are the first 100 of" in (worklist._repr_html_() or "")
    assert repr(worklist).endswith("…") and len(repr(worklist)) < 4100
    assert "<svg" in data.narrow(top=4).lattice()._repr_svg_()
    assert list(data.suggest("P11245", limit=1).to_pandas().attribute) == ["P856"]
    data.mine().save("rules.json")
    assert len(data.check_file("rules.json")) == len(data.mine())
    assert len(data.narrow(items=["Q151954", "Q487494"])) == 2


def test_frames_and_triples_become_data_and_back() -> None:
    marks = {"flies": [True, False, True], "=swims, well": [True, True, False]}
    frame = pandas.DataFrame(marks, index=["duck", "penguin", "lark"])
    back = implicata.from_pandas(frame).to_pandas()
    assert isinstance(back.dtypes.iloc[0], pandas.SparseDtype)
    assert back.astype(bool).to_dict() == frame.to_dict()
    assert len(implicata.from_pandas(back).narrow(where=["=swims, well"])) == 2
    ages = pandas.DataFrame({"age": [23, 41, 57], "owner": ["no", "yes", "yes"]})
    assert implicata.from_pandas(ages).check("age>=41 -> owner=yes").supporting == 2
    graph = implicata.from_triples(
        [(f"p{n}", "spouse", f"p{n ^ 1}") for n in range(200) if n != 7] + [("p7", "knows", "p1")]
    )
    assert list(graph.mine("horn").to_pandas().premise) == ["^spouse=?v"]
    assert graph.suggest("p7", value="spouse").values[0]["value"] == "p6"


def test_each_failure_has_its_kind_and_names_no_flag() -> None:
    data = implicata.open("sample")
    Path("pairs.csv").write_text("animal,ability\nduck,flies\nduck,swims\n")
    data.save("brands.snapshot")
    failures: list[tuple[type[Exception], str, Callable[[], object]]] = [
        (OSError, "cannot read", lambda: implicata.open("nothing")),
        (implicata.FileError, "give as layout", lambda: implicata.open("pairs.csv")),
        (LookupError, "unknown attribute", lambda: data.check("P11245 -> nothing")),
        (ValueError, "no arrow", lambda: data.check("P11245")),
        (ValueError, "unknown argument `sport`", lambda: data.narrow(sport=1)),  # type: ignore[call-arg]
        (ValueError, "from 0 to 1", lambda: data.mine(min_confidence=90)),
        (ValueError, "only a snapshot may", lambda: data.mine().save("brands.snapshot", "csv")),
        (ValueError, "somebody accepted", lambda: data.missing().render("quickstatements")),
        (ConnectionError, "127.0.0.1", lambda: implicata.fetch(classes="Q5")),
    ]
    for kind, message, call in failures:
        with pytest.raises(kind, match=message) as caught:
            call()
        assert isinstance(caught.value, implicata.Error) and " --" not in str(caught.value)


def test_pandas_is_optional() -> None:
    program = (
        "import sys, implicata; implicata.open('sample').mine(); print('pandas' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


def test_a_frame_of_triples_is_read_by_its_rows() -> None:
    rows = [("alice", "knows", "bob"), ("bob", "knows", "alice"), ("bob", "likes", "carol")]
    from_frame = implicata.from_triples(pandas.DataFrame(rows, columns=["sub", "rel", "obj"]))
    assert from_frame.info().attributes == implicata.from_triples(rows).info().attributes
    assert len(from_frame) == 2
    with pytest.raises(TypeError):
        implicata.from_triples(["abc"])
