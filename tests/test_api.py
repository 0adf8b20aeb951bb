"""The public API, and the pages that describe it."""

import doctest
import importlib
import inspect
import re
from pathlib import Path

import pytest

import solver
from solver.cli.main import COMMANDS, cli

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
# The modules that the public functions run.
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path.read_text(encoding="utf-8")
    for path in ROOT.glob("solver/**/*.py")
    if not {"cli", "export", "web"} & set(path.relative_to(ROOT).parts)
}


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", solver.__all__)
def test_every_public_name_loads_and_is_documented(name):
    assert getattr(solver, name).__doc__
    assert re.search(rf"`{name}\b", page("reference/python.md"))


def returned_by(thing):
    """The annotations of what a function returns, or a class's public members hold or return."""
    if not inspect.isclass(thing):
        return [inspect.signature(thing).return_annotation]
    held = [inspect.get_annotations(base) for base in thing.__mro__]
    found = [hint for hints in held for name, hint in hints.items() if not name.startswith("_")]
    for name, member in inspect.getmembers(thing):
        function = getattr(member, "fget", member)
        if not name.startswith("_") and inspect.isfunction(getattr(function, "__func__", function)):
            found += returned_by(function)
    return found


@pytest.mark.parametrize("name", solver.__all__)
def test_every_type_that_is_returned_is_exported(name):
    ours = set(re.findall(r"^class (\w+)", "".join(SOURCES.values()), re.MULTILINE))
    returned = set(re.findall(r"\w+", str(returned_by(getattr(solver, name)))))
    assert returned & ours <= set(solver.__all__)


def test_every_error_that_is_raised_can_be_caught_by_its_public_name():
    """A private error is a kind of a public one, or is caught before it gets out."""
    exported = {getattr(solver, name) for name in solver.__all__} - {solver.KlondikeError}
    code, unnamed = "".join(SOURCES.values()), []
    for module, text in SOURCES.items():
        for name in re.findall(r"^class (\w+)\(\w*(?:Error|Exception|Interrupt)\w*\)", text, re.M):
            bases = set(getattr(importlib.import_module(module), name).__mro__)
            if (
                name != "KlondikeError"
                and not exported & bases
                and not re.search(rf"except [^:]*\b{name}\b", code)
            ):
                unnamed.append(name)
    assert unnamed == []


def test_other_names_are_absent():
    with pytest.raises(AttributeError):
        _ = solver.Table


def test_the_examples_of_the_api_run():
    outcome = doctest.testfile(
        str(DOCS / "reference/python.md"), module_relative=False, encoding="utf-8"
    )
    assert outcome.attempted
    assert not outcome.failed


def test_the_examples_of_formats_are_deal_42():
    line, board = re.findall(r"```\n(.*?)```", page("reference/formats.md"), re.DOTALL)
    assert solver.parse(line) == solver.deal(42)
    assert solver.parse(board) == solver.replay(solver.deal(42), "AH-F 2H-F 7D-2 draw").observe()


@pytest.mark.parametrize("name", COMMANDS)
def test_every_flag_is_documented(name):
    manual = "".join(map(page, DOCS.rglob("*.md")))
    # Either half of a pair such as --imply/--no-imply will do.
    spellings = [one.opts + one.secondary_opts for one in cli.get_command(None, name).params]
    flags = ["|".join(words) for words in spellings if words[0].startswith("-")]
    assert f"`{name}`" in page("reference/commands.md")
    assert [flag for flag in flags if not re.search(rf"(?:{flag})\b", manual)] == []
