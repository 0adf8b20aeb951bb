"""The exported module, run in Node."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import solver
from benchmarks.module import RULE_SETS, VERDICTS, ask, options_for
from solver import Limits, Rules
from solver.engine.state import decode, encode
from solver.export.errors import ExportError
from solver.export.module import export_module, interface
from solver.formats.line import deal_line
from solver.game.errors import InvalidDealError
from solver.search.prover import Prover
from solver.search.tuning import PRUNINGS, SCOPE
from tests.search.positions import HOUSE_RULES, edge_positions

DOCS = Path(__file__).parents[2] / "docs"
LINE = deal_line(solver.deal(42))
LIMITS = Limits(max_nodes=5000)
DEEP = 314  # With no spaces and any suit, the table search needs over 700,000 nodes for it.
HARD = solver.deal(5_009_934)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    if not (shutil.which("node") and importlib.util.find_spec("ziglang")):
        give_up = pytest.fail if os.environ.get("REQUIRE_BROWSERS") else pytest.skip
        give_up('this needs Node, and the extra "web"')
    export_module(folder := tmp_path_factory.mktemp("app") / "klondike")
    return folder


def run(folder, code):
    script = folder.parent / "script.mjs"
    script.write_text(code, "utf-8")
    return subprocess.check_output(["node", script], cwd=folder.parent, encoding="utf-8")


def piles(position):
    def names(cards):
        return [str(card) for card in cards]

    return {
        "hidden": list(map(names, position.hidden)),
        "shown": list(map(names, position.shown)),
        "stock": names(position.stock),
        "waste": names(position.waste),
        "foundations": list(position.foundations),
        "recycles": position.recycles,
    }


def assert_native(folder, cases, written=piles):
    """Each position, with its rules and limits, has the native answer, and its win replays."""
    answers, _ = ask(folder, [[written(p), options_for(rules, lim)] for p, rules, lim in cases])
    provers = {case[1:]: Prover(*case[1:]) for case in {(None, *case[1:]) for case in cases}}
    for (position, rules, limits), answer in zip(cases, answers, strict=True):
        proof = provers[rules, limits].prove(encode(position, rules))
        native = VERDICTS[proof.verdict], proof.nodes, proof.limit
        assert (answer["verdict"], answer["nodes"], answer["limit"]) == native
        is_won = solver.replay(position, answer["moves"], rules=rules).is_won
        assert is_won == (answer["verdict"] == "winnable")
    return answers


def test_it_is_a_small_package_with_no_dependencies(folder):
    package = json.loads((folder / "package.json").read_text())
    assert {path.name for path in folder.iterdir()} == {"package.json", *package["files"]}
    assert "dependencies" not in package
    assert sum(path.stat().st_size for path in folder.iterdir()) < 300_000


def test_another_package_is_not_overwritten(tmp_path):
    (manifest := tmp_path / "package.json").write_text('{"name": "my-game"}')
    with pytest.raises(ExportError, match="belongs to another package"):
        export_module(tmp_path)
    assert list(tmp_path.iterdir()) == [manifest]


def test_fresh_deals_get_the_native_verdicts_and_nodes(folder):
    cases = [(solver.deal(n), rules, LIMITS) for rules in RULE_SETS for n in (*range(60), 1225)]
    answers = assert_native(folder, cases, deal_line)
    assert {answer["verdict"] for answer in answers} == set(VERDICTS.values())


def test_games_under_way_do_too(folder):
    cases = []
    for rules in [*RULE_SETS, *HOUSE_RULES[::3]]:
        cases += [(decode(state), rules, LIMITS) for state in edge_positions(rules, 0, 10, 15)[:15]]
    for rules in (Rules(passes=3), Rules(draw=1, passes=2)):
        moves = solver.solve(solver.deal(42), rules=rules, shorten=False).moves
        for made in range(0, len(moves) + 1, 7):
            cases.append((solver.replay(solver.deal(42), moves[:made], rules=rules), rules, LIMITS))
    assert any(position.recycles for position, _, _ in cases)
    assert_native(folder, cases)


def test_the_table_grows_as_it_does_natively_until_the_memory_is_spent(folder):
    rules, sizes = Rules(spaces="none", build="any-suit"), (2**20, 12 * 2**20, 2**25)
    cases = [(solver.deal(DEEP), rules, Limits(max_nodes=700_000, memory=size)) for size in sizes]
    assert [answer["limit"] for answer in assert_native(folder, cases)] == [
        "memory",
        "memory",
        "nodes",
    ]


def test_a_timeout_gives_unknown(folder):
    ((answer,), _) = ask(folder, [[deal_line(HARD), {"timeout": 1e-6}]])
    assert (answer["verdict"], answer["limit"], answer["moves"]) == ("unknown", "timeout", [])


def test_cards_are_read_as_people_write_them(folder):
    symbols = [solver.Card.parse(name).symbol + "\ufe0f" for name in LINE.split()]
    spellings = [LINE, LINE.split(), f"\ufeff{LINE.lower()}\r\n", ", ".join(symbols)]
    answers, _ = ask(folder, [[deal] for deal in spellings])
    assert answers[0]["verdict"] == "winnable"
    assert answers == answers[:1] * len(spellings)


def changed(**fields):
    return piles(solver.deal(42)) | fields


def test_bad_input_is_named_and_leaves_the_solver_usable(folder):
    first, *rest = LINE.split()
    hidden, shown, stock = (changed()[name] for name in ("hidden", "shown", "stock"))
    refusals = [
        ([" ".join(rest)], "found 51 cards, not 52"),
        ([[rest[0], *rest]], f"{rest[0]} appears twice"),
        ([["1X", *rest]], '"1X" in the deal is not a card'),
        ([list(range(52))], "0 in the deal is not a card"),
        ([42], "must be a plain object, not 42"),
        ([changed(tableau=[])], '"tableau" is unknown'),
        ([changed(hidden=hidden[1:])], "hidden must be an array of seven piles"),
        ([changed(hidden=hidden[::-1])], "column 1 has 6 face-down cards, but is dealt only 0"),
        ([changed(shown=[*shown[:6], []])], "column 7 has no face-up card"),
        ([changed(shown=[[], *shown[1:]])], f"{first} is missing"),
        ([changed(shown=[stock * 99, *shown[1:]])], "found 2376 cards"),
        ([changed(shown=[[], shown[1] + shown[0], *shown[2:]])], "column 2 has an impossible run"),
        ([changed(shown=[[], *shown[1:]], waste=[first])], "the stock and waste hold 25 cards"),
        ([changed(foundations=[1, 0, 0, 0])], "AC appears twice"),
        ([changed(foundations=[14, 0, 0, 0])], "foundations must be four heights"),
        ([changed(foundations=["AC", 0, 0, 0])], "foundations must be four heights"),
        ([changed(recycles=-1)], "recycles must be a whole number from 0"),
        ([changed(recycles=2), {"passes": 2}], "recycles must be below the 2 passes"),
        ([LINE, {"draw": 25}], "draw must be a whole number from 1 to 24, not 25"),
        ([LINE, {"draw": "3"}], 'draw must be a whole number from 1 to 24, not "3"'),
        ([LINE, {"passes": 0}], "passes must be a whole number from 1 to 99"),
        ([LINE, {"passes": 100}], "passes must be a whole number from 1 to 99"),
        ([LINE, {"takeBack": "no"}], "takeBack must be true or false"),
        ([LINE, {"take_back": False}], '"take_back" is unknown'),
        ([LINE, {"spaces": "kings"}], 'spaces must be one of "king", "any", "none"'),
        ([LINE, {"maxNodes": -5}], "maxNodes must be a whole number from 1"),
        ([LINE, {"memory": 1000}], "memory must be a whole number of bytes"),
        ([LINE, {"timeout": 0}], "timeout must be a number of seconds above 0"),
    ]
    (*answers, last), _ = ask(folder, [*(question for question, _ in refusals), [LINE]])
    for (_, words), answer in zip(refusals, answers, strict=True):
        assert words in answer["error"]
        assert answer["name"] == "KlondikeError"
    assert last["verdict"] == "winnable"


def test_it_refuses_exactly_the_piles_that_a_position_does(folder):
    rng, questions, is_valid = np.random.default_rng(0), [], []
    moves = solver.solve(solver.deal(42), shorten=False).moves
    for made in rng.integers(len(moves), size=300):
        position = solver.replay(solver.deal(42), moves[:made])
        deal = piles(position)
        every = [*deal["hidden"], *deal["shown"], deal["stock"], deal["waste"]]
        source, target = (every[i] for i in rng.integers(len(every), size=2))
        if source:
            target.insert(rng.integers(len(target) + 1), source.pop())
        *columns, stock, waste = ([solver.Card.parse(name) for name in pile] for pile in every)
        try:
            replace(position, hidden=columns[:7], shown=columns[7:], stock=stock, waste=waste)
            is_valid.append(True)
        except InvalidDealError:
            is_valid.append(False)
        questions.append([deal, {"maxNodes": 50}])
    assert 50 < sum(is_valid) < 250
    assert ["error" not in answer for answer in ask(folder, questions)[0]] == is_valid


def test_a_line_that_is_not_a_legal_win_is_not_given():
    position, work = solver.deal(42), interface.Workspace.zeros()
    line = Prover(Rules()).prove(encode(position, Rules())).line
    for moves, is_win in ((line, True), (line[:-1], False), (line[::-1], False)):
        work.start[:], work.line[: len(moves)] = encode(position, Rules()), moves
        work.task.length = len(moves)
        assert interface._replay(work) == is_win


def test_every_pruning_that_the_module_leaves_on_checks_the_rules_itself():
    """Another with a narrower scope must be shown to do so too, before it is added here."""
    narrower = {name for name, scope in PRUNINGS.items() if scope is not SCOPE}
    assert narrower == {"idle_moves", "nogoods", "deadlines"}


def test_the_workspace_fits_the_room_that_hosts_give_it():
    assert interface.Workspace.dtype().itemsize <= 6 * 2**20


def test_it_loads_from_a_server_and_from_bytes_and_in_a_worker(folder):
    code = f"""
        import {{ readFileSync }} from "node:fs";
        import {{ createServer }} from "node:http";
        import {{ once }} from "node:events";
        import {{ Worker, isMainThread, parentPort }} from "node:worker_threads";
        import {{ load }} from "./klondike/klondike.js";
        const verdict = async (source) => (await load(source)).solve("{LINE}").verdict;
        if (isMainThread) {{
          const bytes = readFileSync("klondike/klondike.wasm");
          const server = createServer((_, response) => response.end(bytes)).listen(0, "127.0.0.1");
          await once(server, "listening");
          const url = `http://127.0.0.1:${{server.address().port}}/`;
          for (const source of [url, bytes, new WebAssembly.Module(bytes)]) {{
            console.log(await verdict(source));
          }}
          server.close();
          server.closeAllConnections();
          console.log(...(await once(new Worker(new URL(import.meta.url)), "message")));
        }} else parentPort.postMessage(await verdict());
    """
    assert run(folder, code).split() == ["winnable"] * 4


@pytest.mark.parametrize("page", ["reference/module.md", "walkthroughs/solver-in-your-app.md"])
def test_the_manuals_programs_print_what_it_shows(folder, page):
    """The blocks marked `js` are one program, and those marked `text` its output."""
    text = (DOCS / page).read_text("utf-8")
    code, shown = (
        "".join(re.findall(rf"```{kind}\n(.*?)```", text, re.S)) for kind in ("js", "text")
    )
    assert shown
    assert run(folder, code) == shown
