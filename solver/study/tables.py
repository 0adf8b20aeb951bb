"""A study as tables of text, which the terminal and the report both show."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from solver.formats.names import printable
from solver.game.rules import VEGAS_PRIZE, VEGAS_STAKE
from solver.study.features import FEATURES
from solver.study.findings import Findings, Record, grouped
from solver.study.summary import BUDGETS

Cell = Callable[[Record], str]

_ALL_PAIRS = 6  # With more pairs than this, only those that differ in one option are shown.
_UNPROVED = {
    "confirmed": "Without a proof, but found lost by both searches",
    "unconfirmed": "Without a proof, and found lost by only one search",
}
_MEASURES = {
    "length": ("Moves in the shortest win found", "moves"),
    "cards_home": ("Cards home", "cards"),
    "nodes": ("Search effort on {} deals", "nodes"),
    "losing_move": ("When games were lost by {}", "move"),
}


class Table(NamedTuple):
    """The first `words` columns hold words, and the others figures. `notes` go below it."""

    title: str
    columns: list[str]
    rows: list[list[str]]
    words: int
    notes: list[str]


def tables(findings: Findings, histograms: bool = False) -> list[Table]:
    """The first one is the summary. Without `histograms`, only lengths get one."""
    found = list({"play": _games, "order": _orders}.get(findings.kind, _rates)(findings))
    found += [*_by(findings), *_losses(findings), *_histograms(findings, histograms)]
    if pending := max(row["pending"] for row in findings.summary):
        found[0].notes.append(
            f"Unfinished: up to {pending:,} deals of a row are still to do, and not counted."
        )
    return found


def _rates(findings: Findings) -> Iterator[Table]:
    rows, notes = findings.summary, []
    columns = {
        "rules": _label(findings),
        **_counts("won", "lost", "unknown"),
        "winnable": _figure("rate", ".2%"),
        "95% interval": _interval("", ".2f", 100),
        **_counts("implied"),
        "CPU s": _figure("seconds", ",.2f"),
    }
    if _total(rows, "unknown"):
        notes.append(
            "Unknown deals reached a limit. They widen each interval, and do not count as won."
        )
    if verified := _total(rows, "verified"):
        wins = _total(rows, "won")
        notes.append(f"{verified:,} of {wins:,} wins were replayed by the plain rules.")
    if findings.extras.verify:
        certified, losses = _total(rows, "certified"), _total(rows, "lost")
        notes.append(
            f"{certified:,} of {losses:,} losses are certified: their proofs were checked."
        )
        notes += [
            f"{text}: {n:,}." for name, text in _UNPROVED.items() if (n := _total(rows, name))
        ]
    yield _table(
        "Winnable with every card known, an upper bound on real play", rows, columns, notes
    )
    if findings.kind == "best":
        yield _scores(findings, "rules", "The most cards home with every card known")
    if sought := [row for row in rows if "length" in row]:
        yield _lengths(findings, sought)
    yield from _pairs(findings, "exact McNemar test")


def _games(findings: Findings) -> Iterator[Table]:
    job, rows = findings.jobs[0], findings.featured()
    stock = "the stock's order known" if job.stock_known else "the stock unseen until it is turned"
    columns = {
        "player": _label(findings),
        **_counts("games", "won"),
        "rate": _figure("rate", ".2%"),
        "95% interval": _interval("", ".2f", 100),
        "home": _figure("cards_home", ".1f"),
        "moves": _figure("moves", ".0f"),
        "ms": lambda row: f"{1000 * row['seconds'] / max(row['games'], 1):,.3f}",
    }
    notes = ["Cards home, moves and CPU time are means for a game."]
    if any(row["ceiling"] is not None for row in rows):
        ends = _figure("ceiling", ".2%"), _figure("ceiling_high", ".2%")
        columns["ceiling"] = lambda row: " to ".join(dict.fromkeys(end(row) for end in ends))
        notes.append(
            "The ceiling is the share of these deals that is winnable with every card known."
        )
    if any(row["ceiling"] != row["ceiling_high"] for row in rows):
        notes.append("It is a range where some deals were not settled within the limits.")
    yield _table(f"Played with hidden cards and {stock}, seed {job.seed}", rows, columns, notes)
    if findings.vegas:
        yield _scores(findings, "player", "Cards home")
    yield from _pairs(findings, "corrected for multiple comparisons")
    tips = {"tip": lambda row: f"{row['tip']:<2} {row['rule']}", "setting": _figure("setting")}
    for (label,), effects in _groups(findings, findings.ablation, "label"):
        title = f"What each tip adds at {label}, in points (corrected for multiple comparisons)"
        yield _table(title, effects, tips | _DIFFERENCE, words=2)


def _scores(findings: Findings, side: str, title: str) -> Table:
    rows, notes = findings.featured(), []
    columns = {
        side: _label(findings),
        "cards": _figure("cards_home", ".2f"),
        "95% interval": _interval("cards_home_", ".2f"),
        "money a game": lambda row: _money(row["vegas"]),
        "its 95% interval": lambda row: (
            f"{_money(row['vegas_low'])} to {_money(row['vegas_high'])}"
        ),
    }
    if _total(rows, "unsettled"):
        columns |= _counts("unsettled")
        notes.append(
            "Unsettled deals count with the best line found, and at their bound for the high ends."
        )
    title += f", and the Vegas score: pay ${VEGAS_STAKE}, win ${VEGAS_PRIZE} a card"
    return _table(title, rows, columns, notes)


def _orders(findings: Findings) -> Iterator[Table]:
    columns = {
        "order": _label(findings),
        **_counts("won", "lost", "unknown"),
        "CPU s": _figure("seconds", ",.2f"),
    }
    for budget in BUDGETS:
        columns[f"≤ {budget:,}"] = _figure(f"within_{budget}", ",")
        if all(row[f"within_{budget}"] == row["won"] + row["lost"] for row in findings.summary):
            break
    note = "The last columns count the deals settled within so many nodes. No verdicts disagree."
    yield _table("Move orders inside the solver", findings.summary, columns, [note])
    ratios = {
        "order": _label(findings, "first"),
        **_counts("deals", "unknown"),
        "nodes": _figure("node_ratio", ".2f"),
        "95% interval": _interval("", ".2f"),
        "total nodes": _figure("total_node_ratio", ".2f"),
        "total time": _figure("time_ratio", ".2f"),
    }
    labels = findings.short_labels()
    for (base, verdict), rows in _groups(findings, findings.pairs, "second", "verdict"):
        title = f"On {verdict} deals, as a multiple of {labels[base]} (nodes: geometric mean)"
        yield _table(title, rows, ratios)


def _pairs(findings: Findings, method: str) -> Iterator[Table]:
    jobs = {job.label(): job for job in findings.jobs}
    pairs = [
        pair
        for pair in findings.pairs
        if len(findings.pairs) <= _ALL_PAIRS or jobs[pair["first"]].is_next_to(jobs[pair["second"]])
    ]
    if pairs:
        sides = {"this": _label(findings, "first"), "less": _label(findings, "second")}
        title = f"Differences on the same deals, in points ({method})"
        yield _table(title, pairs, sides | _DIFFERENCE, words=2)


def _lengths(findings: Findings, rows: Sequence[Record]) -> Table:
    columns = {
        "rules": _label(findings),
        "wins": _figure("length_deals", ","),
        "mean moves": _figure("length", ".1f"),
        "95% interval": _interval("length_", ".1f"),
    }
    notes = []
    if _total(rows, "length_unsettled"):
        columns["unsettled"] = _figure("length_unsettled", ",")
        notes.append(
            "Unsettled wins count with the best line found, and at their bound for the low end."
        )
    return _table("The shortest wins", rows, columns, notes)


def _by(findings: Findings) -> Iterator[Table]:
    side, rate = ("player", "rate") if findings.kind == "play" else ("rules", "winnable")
    for (name, visible), rows in _groups(findings, findings.by, "feature", "visible"):
        columns = {
            side: _label(findings),
            "value": lambda row: str(row["value"]),
            **_counts("deals", "won", *["unknown"] * bool(_total(rows, "unknown"))),
            rate: _figure("rate", ".2%"),
            "95% interval": _interval("", ".2f", 100),
        }
        title = f"By {name}"
        if visible is not None:
            sight = "a player can see this" if visible else "hidden from a player"
            title += f": {FEATURES[name].help.lower()} ({sight})"
        yield _table(title, rows, columns)


def _losses(findings: Findings) -> Iterator[Table]:
    columns = {
        "cause": _figure("cause"),
        **_counts("games"),
        "of all games": _figure("rate", ".2%"),
        "95% interval": _interval("", ".2f", 100),
        "median move": _figure("median_move"),
        "middle half": lambda row: (
            f"{row['first_quartile']} to {row['third_quartile']}" if row["median_move"] else "-"
        ),
        "examples": lambda row: " ".join(map(str, row["examples"])),
    }
    labels = findings.short_labels()
    for (label,), rows in _groups(findings, findings.losses, "label"):
        title = f"Where {labels[label]} lost: the move after which no win was left"
        yield _table(title, [row for row in rows if row["games"]], columns)


def _histograms(findings: Findings, every: bool) -> Iterator[Table]:
    for (measure, group), rows in _groups(findings, findings.histograms, "measure", "group"):
        if every or measure == "length":
            title, unit = _MEASURES[measure]
            columns = {
                "player" if findings.kind == "play" else "rules": _label(findings),
                unit: lambda row: " to ".join(
                    dict.fromkeys(f"{row[e]:,}" for e in ("start", "end"))
                ),
                **_counts("deals", "of"),
                "share": _figure("share", ".1%"),
                "95% interval": _interval("", ".1f", 100),
            }
            yield _table(title.format(group), rows, columns)


def _groups(
    findings: Findings, rows: Sequence[Record], *names: str
) -> Iterable[tuple[tuple[Any, ...], list[Record]]]:
    """The featured jobs' rows, by their values of these fields."""
    featured = [row for row in rows if row.get("strategy") not in findings.unpaired]
    return [(tuple(own[0][name] for name in names), own) for own in grouped(featured, *names)]


def _table(
    title: str,
    rows: Sequence[Record],
    columns: Mapping[str, Cell],
    notes: Sequence[str] = (),
    words: int = 1,
) -> Table:
    cells = [[_one_line(cell(row)) for cell in columns.values()] for row in rows]
    return Table(_one_line(title), list(columns), cells, words, list(notes))


def _one_line(text: str) -> str:
    return printable(text).replace("\n", r"\n")


def _total(rows: Sequence[Record], name: str) -> int:
    return sum(row.get(name, 0) for row in rows)


def _label(findings: Findings, name: str = "label") -> Cell:
    labels = findings.short_labels()
    return lambda row: labels[row[name]]


def _figure(name: str, form: str = "", scale: int = 1) -> Cell:
    return lambda row: "-" if row[name] is None else format(scale * row[name], form)


def _counts(*names: str) -> dict[str, Cell]:
    return {name: _figure(name, ",") for name in names}


def _interval(prefix: str, form: str, scale: int = 1) -> Cell:
    low, high = (_figure(prefix + end, form, scale) for end in ("low", "high"))
    return lambda row: f"{low(row)} to {high(row)}"


def _money(score: float | None) -> str:
    return "-" if score is None else f"{'-' if score < 0 else '+'}${abs(score):.2f}"


_DIFFERENCE: dict[str, Cell] = {
    "difference": _figure("difference", "+.2f", 100),
    "95% interval": _interval("", "+.2f", 100),
    "p": lambda row: f"{row['p_value']:.2g}" if row["p_value"] > 1e-9 else "< 1e-9",
}
