"""Explorations, and how long work treats the interpreter."""

import asyncio
import json
import os
import random
import signal
import subprocess
import sys
import threading
import urllib.request
from collections.abc import Callable
from pathlib import Path

import implicata
import pytest

COMMAND = Path(sys.executable).with_name("implicata")


def test_a_game_is_stored_resumed_and_undone() -> None:
    game = implicata.open("sample").explore(save=Path("brands.implicata"))
    assert game.accept("P11245 -> P2397", reason="a handle belongs to a channel")["found"] == 146
    worklist = game.missing().to_pandas()
    assert set(worklist.attribute_label) == {"YouTube channel ID"} and len(worklist) == 146
    game.exception(worklist.item[0], "P2397")
    again = implicata.open("brands.implicata").explore()
    assert len(again.missing()) == 145 and again.why("P11245 -> P2397")["status"] == "entailed"
    again.undo(1)
    assert len(game.missing()) == 0


def test_a_conflict_lists_its_clashes_and_can_be_resolved() -> None:
    game = implicata.open("sample").explore()
    game.answer("counterexample", item="Q5025803", premise=["P11245"], lacks=["P2397"])
    with pytest.raises(implicata.ConflictError) as caught:
        game.accept("P11245 -> P2397")
    assert caught.value.clashes[0]["item"] == "Q5025803"
    assert game.accept("P11245 -> P2397", resolve=[{"answer": "undo", "number": 1}])["found"] == 146


def test_a_callback_explores_and_a_silent_loop_is_stopped() -> None:
    Path("birds.csv").write_text("bird,flies,swims,sings\nduck,1,1,0\nlark,1,0,1\nkiwi,0,0,0\n")
    birds = implicata.open("birds.csv")
    game = birds.explore(mode="complete", closed_world=True)
    question = game.question()
    assert question and birds.check(question.rule).refuting == question.refuting
    assert question.sentence in (game._repr_html_() or "")
    with pytest.raises(implicata.UsageError, match="not answered"):
        list(game)
    assert game.play(lambda _: True).question() is None
    assert {own["id"] for own in game.report().basis} == {
        own["id"] for own in birds.mine("canonical").rules
    }


def test_value_rules_give_a_batch() -> None:
    game = implicata.from_triples([("Q1", "P26", "Q2"), ("Q2", "P31", "Q5")]).explore()
    game.accept("^P26=?v -> P26=?v")
    game.missing().save("edits.qs")
    assert Path("edits.qs").read_text().startswith("Q2\tP26\tQ1")


def endless_search() -> None:
    rng = random.Random(1)
    rows = [" ".join(str(m) for m in range(120) if rng.random() < 0.5) for _ in range(2000)]
    Path("dense").write_text("\n".join(rows) + "\n")
    implicata.open("dense").mine("canonical", max_memory=1 << 20)


def endless_dump() -> None:
    def write() -> None:
        try:
            with open("pipe", "w") as pipe:
                while True:
                    pipe.write('{"id": "Q1"}\n' * 10_000)
        except BrokenPipeError:
            pass

    os.mkfifo("pipe")
    threading.Thread(target=write, daemon=True).start()
    implicata.read_dump("pipe")


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc, and sends a signal")
@pytest.mark.parametrize("work", [endless_search, endless_dump])
def test_ctrl_c_stops_the_work(work: Callable[[], None]) -> None:
    def threads() -> set[str]:
        return set(os.listdir("/proc/self/task"))

    implicata.open("sample").mine()
    before, pause = threads(), threading.Event()
    # The timer can fire only if the work has released the interpreter's lock.
    threading.Timer(1, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        work()
    for _ in range(600):
        if threads() <= before:
            break
        pause.wait(0.1)
    assert threads() <= before


def test_it_works_inside_an_event_loop() -> None:
    async def cell() -> None:
        with pytest.raises(implicata.EndpointError):
            implicata.fetch(classes="Q5")
        assert implicata.open("sample").explore().question()

    asyncio.run(cell())


def test_the_command_explores_and_serves() -> None:
    explore = [str(COMMAND), "explore", "--json"]
    lines = subprocess.run(
        explore, input='{"answer": "skip"}\n', capture_output=True, text=True, check=True
    )
    assert json.loads(lines.stdout.splitlines()[1])["stored"]["number"] == 1
    assert subprocess.call([COMMAND, "info", "nothing"], stderr=subprocess.DEVNULL) == 2
    with subprocess.Popen([COMMAND, "serve", "--port", "0"], stdout=subprocess.PIPE) as server:
        assert server.stdout
        link = server.stdout.readline().decode().split()[-1]
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        page = opener.open(link).read()
        server.terminate()
    assert b"implicata" in page
