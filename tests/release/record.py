"""Record what a release offers and stores, for `test_release.py` to hold later versions to.

Run it by its path, on a checkout of the release:

    PYTHONPATH=/path/to/release python tests/release/record.py

It writes a folder beside itself, named after the release's version. Only the members that the
release's manual names are recorded, since only those are promised.
"""

import contextlib
import functools
import inspect
import json
import re
import subprocess
import sys
from pathlib import Path
from urllib.request import Request, urlopen

from click.testing import CliRunner

import solver
from solver.cli.main import cli

LOST_GAME = "AH-F JC-7 2H-F 9D-5 draw draw draw draw 3D-6 draw TH-7 8S-4 9C-7"
SMALL = "--deals 1-6 --workers 1"
# Commands that print JSON. They run in the release's folder.
COMMANDS = [
    "solve 42",
    "solve 42 --verdict-only --clock 300 --pace 1",
    "solve 14 --best --max-nodes 20000",
    "solve under-way.txt",
    "verify 42 AH-F 7D-3",
    "verify generated.jsonl",
    "deal 42 --format digits --draw 1",
    "deal under-way.txt",
    "hint 42",
    "hint 42 --no-peek --effort 100",
    f"review 7 {LOST_GAME} --effort 100",
    f"rate {SMALL} --passes 3,unlimited",
    f"rate {SMALL} --draw 3 --clock 600",
    f"compare {SMALL}",
    f"compare {SMALL} --ablate --no-ceiling",
    f"compare {SMALL} --orderings --max-nodes 1000",
    "watch 42",
    "generate --count 1 --level easy --workers 1",
    f"rate {SMALL} --vegas --draw 3",
    "solve 14 --explain --best",
]
REQUESTS = [
    ("solve", {"deal": 42, "rules": {"draw": 1, "passes": 3}, "moves": ["draw"], "timeout": 5}),
    ("solve", {"deal": "42", "rules": {"clock": 600, "pace": 1, "take_back": False}}),
    ("solve", {"deal": 42, "verdict_only": True}),
    ("hint", {"deal": str(solver.deal(42).observe()), "moves": "draw 9H 4H KD"}),
    ("review", {"deal": 7, "moves": LOST_GAME}),
]
# What fills the store, and the generated files.
STUDIES = [
    f"rate {SMALL} --draw 1,3 --passes 1,unlimited",
    "rate --deals solvitaire:1-4 --draw 3 --no-take-back --clock 300 --pace 1.5 --workers 1",
    "rate --deals line.txt --draw 2 --workers 1",
    f"rate {SMALL} --vegas --draw 3",
    f"compare {SMALL} --strategy greedy,tips --seed 5",
    f"compare {SMALL} --orderings --max-nodes 1000",
]
GENERATE = "generate --level easy --draw 1 --passes 3 --seed 1 --workers 1"
FORMATS = [
    "line",
    "board",
    "digits",
    "deck-file",
    "diagram",
    "pysol",
    "reversed-pysol",
    "json",
    "sigoden",
]
JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "string"}
JSON_TYPES |= {list: "array", dict: "object", type(None): "null"}


def run(command):
    result = CliRunner().invoke(cli, command.split(), catch_exceptions=False)
    assert result.exit_code in (0, 1), result.output
    return result.stdout


def objects(command):
    return [json.loads(line) for line in run(command).splitlines()]


def parameters(function):
    """Each parameter's name, kind and default."""
    try:
        found = inspect.signature(function).parameters.values()
    except ValueError:  # An exception that takes whatever its built-in base does.
        return []
    return [
        [p.name, p.kind.name, None if p.default is p.empty else plain(p.default)] for p in found
    ]


def plain(default):
    """A default as JSON. An object of options stands for its own defaults, which are recorded."""
    return (
        repr(default)
        if isinstance(default, int | float | str | tuple | None)
        else type(default).__name__
    )


@functools.cache
def manual():
    root = Path(solver.__file__).parents[1]
    return "".join(page.read_text("utf-8") for page in root.glob("docs/**/*.md"))


def describe(thing):
    """A function's parameters; for a class, also its bases, and each public member's."""
    if not inspect.isclass(thing):
        return {"parameters": parameters(thing)}
    members = dict.fromkeys([*dir(thing), *getattr(thing, "__dataclass_fields__", ())])
    methods = {name: getattr(thing, name, None) for name in members if not name.startswith("_")}
    inherited = {*dir(tuple), *dir(BaseException)}
    return {
        "parameters": parameters(thing),
        "bases": [
            b.__name__
            for b in thing.__mro__[1:]
            if b.__module__ == "builtins" or b.__name__ in solver.__all__
        ],
        "members": {
            name: parameters(member) if inspect.isroutine(member) else None
            for name, member in methods.items()
            if name not in inherited and re.search(rf"[`.]{name}\b", manual())
        },
    }


def flags(name):
    """Each flag of a command: whether it takes a value, and whether it may be repeated."""
    options = [p for p in cli.get_command(None, name).params if p.param_type_name == "option"]
    return {
        flag: {"takes_value": not option.is_flag, "repeats": option.multiple}
        for option in options
        for flag in option.opts + option.secondary_opts
    }


def fields(value, path=""):
    """The type of each field in a JSON value, by its path. It is `null` only if it always is."""
    found = {path: JSON_TYPES[type(value)]}
    if isinstance(value, list | dict):
        items = value.items() if isinstance(value, dict) else (("*", item) for item in value)
        for key, item in items:
            for inner, kind in fields(item, f"{path}/{key}").items():
                if found.get(inner, "null") == "null":
                    found[inner] = kind
    return found


def returned():
    """The members of the types that the release returns but does not name."""
    advice, study = solver.hint(solver.deal(42)), solver.rate("1-2", workers=1)
    values = {"chance": advice.winnable, "option": advice.options[0], "table": study.summary}
    return {name: describe(type(value))["members"] for name, value in values.items()}


@contextlib.contextmanager
def serving():
    """Run `klondike serve`, and give a function that posts to its API."""
    command = [sys.executable, "-m", "solver", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+/", server.stdout.readline())[0]

            def post(route, body):
                headers = {"Content-Type": "application/json"}
                request = Request(f"{address}api/{route}", json.dumps(body).encode(), headers)
                with urlopen(request, timeout=120) as response:
                    return json.load(response)

            yield post
        finally:
            server.kill()


def save(name, value):
    """Write an object with a line for each key."""
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(item)}" for key, item in value.items())
    Path(name).write_text(f"{{\n{lines}\n}}\n")


def record():
    for name in FORMATS:
        Path(f"{name}.txt").write_text(run(f"deal 1-2 --format {name}"), encoding="utf-8")
    Path("under-way.txt").write_text(f"{solver.replay(solver.deal(42), 'AH-F draw')}\ndraw: 3\n")
    for suffix in ("jsonl", "csv"):
        run(f"{GENERATE} --count 3 -o generated.{suffix}")
    for study in STUDIES:
        run(f"{study} --store store.sqlite")
    Path("store-rows.jsonl").write_text(run("report store.sqlite --rows jsonl"))
    Path("store-totals.jsonl").write_text(run("report store.sqlite --json"))
    save("names.json", {name: describe(getattr(solver, name)) for name in solver.__all__})
    save("returned.json", returned())
    save("flags.json", {name: flags(name) for name in cli.list_commands(None)})
    save("fields.json", {line: fields(objects(f"{line} --json")) for line in COMMANDS})
    with serving() as post:
        save("routes.json", {json.dumps(ask): fields(post(*ask)) for ask in REQUESTS})


if __name__ == "__main__":
    folder = Path(__file__).resolve().parent / solver.__version__
    folder.mkdir()
    with contextlib.chdir(folder):
        record()
