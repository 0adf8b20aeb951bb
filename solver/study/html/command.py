"""The commands that repeat a study, worked out from its jobs."""

import json
import shlex
from collections.abc import Iterator
from dataclasses import asdict

from solver.game.rules import OPTIONS, rule_fields
from solver.players.strategies import STRATEGIES
from solver.search.limits import DEFAULT_LIMITS
from solver.search.tuning import ORDERS, Tuning
from solver.study.features import FEATURES
from solver.study.findings import Findings, Record
from solver.study.jobs import Job
from solver.study.store import StoredJob

# Each flag with its values. One that takes no value has none.
Flags = dict[str, tuple[str, ...]]

_LISTS = ["strategy", "order", *(name for name in OPTIONS if name != "take_back")]


def commands(findings: Findings) -> list[str]:
    """One command if one will do: a store may hold runs that no single command covers."""
    verb = "rate" if findings.kind in ("solve", "best") else "compare"
    runs = [
        {"deals": (deals,)} | _flags(findings, stored, row)
        for stored, row in zip(findings.stored, findings.summary, strict=True)
        if stored.job.restarts and stored.job.player not in findings.unpaired
        for deals in _deals(stored)
    ]
    for name in _LISTS:
        runs = _merged(runs, name)
    lines = [shlex.join(["klondike", verb, *_words(flags)]) for flags in runs]
    return [*_remarks(findings), *lines]


def _deals(stored: StoredJob) -> list[str]:
    source = stored.source
    return [source.name] if source.listed else [source.describe([span]) for span in stored.spans]


def _flags(findings: Findings, stored: StoredJob, row: Record) -> Flags:
    job, extras = stored.job, stored.extras
    limits = asdict(extras.limits or DEFAULT_LIMITS)
    values = {
        "strategy": job.kind == "play" and job.player,
        "order": job.kind == "order" and _order(job),
        **{name: OPTIONS[name].kind.write(getattr(job.rules, name)) for name in _stated(findings)},
        "take_back": job.rules.take_back and stored.source.name == "kpat",
        "no_take_back": not job.rules.take_back,
        "vegas": extras.vegas,
        "best": job.kind == "best" and not extras.vegas,
        "search": job.search,
        "stock_known": job.stock_known,
        "seed": job.seed,
        "effort": extras.effort is not None and str(extras.effort),
        "no_ceiling": job.kind == "play" and row["ceiling"] is None,
        "ablate": bool(findings.ablation),
        "by": ",".join(name for name in extras.by if name in FEATURES),
        "losses": extras.losses,
        "shortest": extras.shortest,
        "verify": extras.verify,
        **{name: limit for name, limit in limits.items() if limit != getattr(DEFAULT_LIMITS, name)},
    }
    return {name: () if value is True else (str(value),) for name, value in values.items() if value}


def _stated(findings: Findings) -> list[str]:
    """The rules that any job states, all of which take a value."""
    stated = {name for job in findings.jobs for name in rule_fields(job.rules)}
    return [name for name in _LISTS if name in stated]


def _order(job: Job) -> str:
    weights = json.loads(job.code)
    if job.player in ORDERS and weights == dict(Tuning(order=ORDERS[job.player]).order):
        return job.player
    return ",".join(f"{feature}={weight}" for feature, weight in weights.items()) or "noise=0"


def _merged(runs: list[Flags], name: str) -> list[Flags]:
    """Join the runs that differ only in this flag."""
    merged: dict[str, Flags] = {}
    for flags in runs:
        first = merged.setdefault(repr(flags | {name: ()}), flags)
        if name in flags:
            first[name] = tuple(dict.fromkeys(first[name] + flags[name]))
    return list(merged.values())


def _words(flags: Flags) -> Iterator[str]:
    for name, values in flags.items():
        flag = f"--{name.replace('_', '-')}"
        if not values:
            yield flag
        for value in values if name == "order" or not values else [",".join(values)]:
            yield from (flag, value)


def _remarks(findings: Findings) -> Iterator[str]:
    """What a command cannot say. They hold no name, since a line break would end the comment."""
    if findings.stored[0].source.listed:
        yield "# --deals needs the file of these deals, and --line-order if the first run had it."
    if findings.kind == "play" and not all(_is_loadable(job.player) for job in findings.jobs):
        yield "# For a strategy that was given in Python, put its file.py:name."
    if set(findings.extras.by) - set(FEATURES):
        yield "# A feature that was a function in Python can be repeated only there."


def _is_loadable(name: str) -> bool:
    is_ours = name in STRATEGIES or name.replace("-", "+").partition("+")[0] in ("plain", "tips")
    return is_ours or ":" in name or name.endswith(".toml")
