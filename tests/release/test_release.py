"""What was written against the release still works, and what it stored still opens.

`record.py` made each folder by running that release. Never edit one to make a test pass. Of the
earlier releases only what users stored is kept.
"""

import json
import shutil
from pathlib import Path

import pytest

import solver
from solver.formats.sources import open_deals
from tests.release import record

RELEASES = [Path(__file__).parent / version for version in ("0.1.0", "0.2.0")]
RELEASE = RELEASES[-1]
every_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def recorded(name):
    return json.loads((RELEASE / name).read_text())


def recorded_lines(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


@pytest.fixture
def release():
    return RELEASE


@pytest.fixture(autouse=True)
def in_a_copy(release, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(release, tmp_path / "release"))


def assert_same_calls_work(old, new):
    """Each old parameter keeps its name, place and default, and each new one is optional."""
    by_name = {name: (place, kind, default) for place, (name, kind, default) in enumerate(new)}
    for place, (name, kind, default) in enumerate(old):
        if name.startswith("_"):
            return  # A constructor that is not for callers.
        new_place, new_kind, new_default = by_name.pop(name)
        if kind != "KEYWORD_ONLY":
            assert (new_place, new_kind) == (place, kind), name
        # A parameter may become optional. `None` stands for a position's own rules and build,
        # which are the defaults unless others were stated.
        is_own = default in ("Rules", "'alternate'") and new_default == "None"
        assert default in (new_default, None) or is_own, name
    required = [name for name, (_, kind, default) in by_name.items() if default is None]
    assert [name for name in required if not by_name[name][1].startswith("VAR_")] == []


def assert_same_members(old, new):
    assert old.keys() <= new.keys()
    for name, parameters in old.items():
        assert (parameters is None) == (new[name] is None), name
        assert_same_calls_work(parameters or [], new[name] or [])


def assert_same_fields(old, answer):
    """Each field is still there with its type. A faster search may reach no `limit`."""
    new = record.fields(answer)
    assert old.keys() - new.keys() == set()
    typed = {path: kind for path, kind in old.items() if kind != "null" and "/limit" not in path}
    assert {path: new[path] for path in typed} == typed


@pytest.mark.parametrize("name", recorded("names.json"))
def test_a_public_name_keeps_its_signature_and_members(name):
    old, new = recorded("names.json")[name], record.describe(getattr(solver, name))
    assert name in solver.__all__
    assert_same_calls_work(old["parameters"], new["parameters"])
    assert set(old.get("bases", ())) <= set(new.get("bases", ()))
    assert_same_members(old.get("members", {}), new.get("members", {}))


def test_returned_values_keep_their_members():
    new = record.returned()
    for name, members in recorded("returned.json").items():
        assert_same_members(members, new[name])


@pytest.mark.parametrize("command", recorded("flags.json"))
def test_a_command_keeps_its_flags(command):
    old, new = recorded("flags.json")[command], record.flags(command)
    assert {flag: new.get(flag) for flag in old} == old


@pytest.mark.parametrize("line", recorded("fields.json"))
def test_a_command_keeps_its_json_fields(line):
    assert_same_fields(recorded("fields.json")[line], record.objects(f"{line} --json"))


def test_the_routes_keep_their_fields(monkeypatch):
    monkeypatch.chdir(Path(solver.__file__).parents[1])
    with record.serving() as post:
        for request, old in recorded("routes.json").items():
            assert_same_fields(old, post(*json.loads(request)))


def within(old, new):
    """The new value, with only the fields that the old one has."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: within(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(within, old, new))
    return pytest.approx(new) if isinstance(new, float) else new


@pytest.mark.parametrize(
    ("name", "flags"), [("store-rows.jsonl", "--rows jsonl"), ("store-totals.jsonl", "--json")]
)
@every_release
def test_the_store_reports_what_it_did(name, flags):
    old = recorded_lines(name)
    assert within(old, record.objects(f"report store.sqlite {flags}")) == old


@pytest.mark.parametrize("more", ["--draw 1,3 --passes 1,unlimited", "--draw 3 --spaces any"])
@every_release
def test_the_store_can_be_added_to(more):
    old = recorded_lines("store-rows.jsonl")
    record.run(f"rate --deals 1-7 {more} --workers 1 --store store.sqlite")
    rows = record.objects("report store.sqlite --rows jsonl")
    # A label says how a rule set differs from the others, so it may change.
    facts = [{key: row[key] for key in row.keys() - {"label"}} for row in old]
    lost = [fact for fact in facts if not any(fact.items() <= row.items() for row in rows)]
    assert lost == []
    assert len(rows) - len(old) == (4 if "--passes" in more else 7)


@pytest.mark.parametrize("name", ["generated.jsonl", "generated.csv"])
@every_release
def test_a_generated_file_verifies_and_can_be_added_to(release, name):
    assert record.run(f"verify {name}") == "Verified 3 of 3 deals.\n"
    record.run(f"{record.GENERATE} --count 5 -o {name}")
    assert Path(name).read_bytes().startswith((release / name).read_bytes())
    assert record.run(f"verify {name}") == "Verified 5 of 5 deals.\n"


@pytest.mark.parametrize("name", ["generated.jsonl", "generated.csv"])
@every_release
def test_a_generated_file_reads_as_deals_with_their_rules(name):
    entries = open_deals(name)
    numbers = [deal["number"] for deal in recorded_lines("generated.jsonl")]
    assert [entry.layout for entry in entries] == list(map(solver.deal, numbers))
    assert {entry.layout.rules for entry in entries} == {solver.Rules(draw=1, passes=3)}


@pytest.mark.parametrize("name", record.FORMATS)
def test_deals_in_each_format_are_read_and_written_as_they_were(name):
    path = Path(f"{name}.txt")
    assert [entry.layout for entry in open_deals(path)] == [solver.deal(1), solver.deal(2)]
    assert record.run(f"deal 1-2 --format {name}") == path.read_text(encoding="utf-8")
