"""A study as tables for a person, or as JSON."""

import io
from collections.abc import Callable, Iterable, Mapping, Sequence

from solver.cli.options import is_vegas
from solver.cli.output import say, say_json
from solver.game.rules import VEGAS_PRIZE, VEGAS_STAKE
from solver.study.results import Findings, Record, Study, findings_of
from solver.study.summary import BUDGETS, identity

Columns = Mapping[str, Callable[[Record], str]]

_ALL_PAIRS = 6  # With more pairs than this, only those that differ in one option are shown.


def show(study: Study, *, as_json: bool) -> None:
    findings = findings_of(study)
    if as_json:
        for row in _nested(findings):
            say_json(row)
        return
    {"play": _show_games, "order": _show_orders}.get(findings.kind, _show_rates)(findings)
    if pending := max(row["pending"] for row in findings.summary):
        say(f"\nUnfinished: up to {pending:,} deals of a row are still to do, and not counted.")


def _nested(findings: Findings) -> Iterable[Record]:
    """Each row of the summary, holding the pairs in which it comes first."""
    identities = {job.label(): identity(job) for job in findings.jobs}
    for row in findings.summary:
        nested = {
            name: [
                pair | {"against": identities[pair["second"]]}
                for pair in pairs
                if pair["first"] == row["label"]
            ]
            for name, pairs in (("pairs", findings.pairs), ("ablation", findings.ablation))
            if pairs or name == "pairs"
        }
        yield row | nested


def _show_rates(findings: Findings) -> None:
    _heading("Winnable with every card known, an upper bound on real play", findings)
    labels = findings.short_labels()
    columns = {
        "rules": lambda row: labels[row["label"]],
        **_counts("won", "lost", "unknown"),
        "winnable": lambda row: _percent(row["rate"]),
        "95% interval": _interval,
        **_counts("implied"),
        "CPU s": lambda row: f"{row['seconds']:,.2f}",
    }
    _table(findings.summary, columns)
    if any(row["unknown"] for row in findings.summary):
        say("Unknown deals reached a limit. They widen each interval, and do not count as won.")
    if verified := sum(row["verified"] for row in findings.summary):
        wins = sum(row["won"] for row in findings.summary)
        say(f"{verified:,} of {wins:,} wins were replayed by the plain rules.")
    if findings.kind == "best":
        _show_scores(findings, "rules", "The most cards home with every card known")
    _show_pairs(findings, "exact McNemar test")


def _show_games(findings: Findings) -> None:
    job = findings.jobs[0]
    stock = "the stock's order known" if job.stock_known else "the stock unseen until it is turned"
    _heading(f"Played with hidden cards and {stock}, seed {job.seed}", findings)
    rows, labels = findings.featured(), findings.short_labels()
    columns = {
        "player": lambda row: labels[row["label"]],
        **_counts("games", "won"),
        "rate": lambda row: _percent(row["rate"]),
        "95% interval": _interval,
        "home": lambda row: _number(row["cards_home"], ".1f"),
        "Vegas": lambda row: _number(row["vegas"], "+.1f"),
        "moves": lambda row: _number(row["moves"], ".0f"),
        "ms": lambda row: _number(row["games"] and 1000 * row["seconds"] / row["games"], ",.3f"),
    }
    has_ceiling = any(row["ceiling"] is not None for row in rows)
    _table(rows, columns | ({"ceiling": _ceiling} if has_ceiling else {}))
    say("Cards home, Vegas score, moves and CPU time are means for a game.")
    if has_ceiling:
        say("The ceiling is the share of these deals that is winnable with every card known.")
    if any(row["ceiling"] != row["ceiling_high"] for row in rows):
        say("It is a range where some deals were not settled within the limits.")
    if is_vegas() or any(job.rules.passes for job in findings.jobs):
        _show_scores(findings, "player", "Cards home")
    _show_pairs(findings, "corrected for multiple comparisons")
    for label in dict.fromkeys(row["label"] for row in findings.ablation):
        say(f"\nWhat each tip adds at {label}, in points (corrected for multiple comparisons)")
        effects = [row for row in findings.ablation if row["label"] == label]
        tip = {"tip": lambda row: f"{row['tip']:<2} {row['rule']}"}
        _table(effects, tip | {"setting": lambda row: row["setting"]} | _DIFFERENCE, words=2)


def _show_scores(findings: Findings, side: str, title: str) -> None:
    rows, labels = findings.featured(), findings.short_labels()
    say(f"\n{title}, and the Vegas score: pay ${VEGAS_STAKE}, win ${VEGAS_PRIZE} a card")
    columns = {
        side: lambda row: labels[row["label"]],
        "cards": lambda row: _number(row["cards_home"], ".2f"),
        "95% interval": lambda row: " to ".join(
            _number(row[end], ".2f") for end in ("cards_home_low", "cards_home_high")
        ),
        "money a game": lambda row: _money(row["vegas"]),
        "its 95% interval": lambda row: (
            f"{_money(row['vegas_low'])} to {_money(row['vegas_high'])}"
        ),
    }
    is_open = any(row.get("unsettled") for row in rows)
    _table(rows, columns | (_counts("unsettled") if is_open else {}))
    if is_open:
        say("Unsettled deals count with the best line found, and at their bound for the high ends.")


def _show_orders(findings: Findings) -> None:
    _heading("Move orders inside the solver", findings)
    labels = findings.short_labels()
    order = {
        "order": lambda row: labels[row["label"]],
        **_counts("won", "lost", "unknown"),
        "CPU s": lambda row: f"{row['seconds']:,.2f}",
    }
    for budget in BUDGETS:
        order[f"≤ {budget:,}"] = _count(f"within_{budget}")
        if all(row[f"within_{budget}"] == row["won"] + row["lost"] for row in findings.summary):
            break
    _table(findings.summary, order)
    say("The last columns count the deals settled within so many nodes. No verdicts disagree.")
    ratios = {
        "order": lambda row: labels[row["first"]],
        **_counts("deals", "unknown"),
        "nodes": lambda row: _number(row["node_ratio"], ".2f"),
        "95% interval": lambda row: " to ".join(_number(row[e], ".2f") for e in ("low", "high")),
        "total nodes": lambda row: _number(row["total_node_ratio"], ".2f"),
        "total time": lambda row: _number(row["time_ratio"], ".2f"),
    }
    for base, verdict in dict.fromkeys((row["second"], row["verdict"]) for row in findings.pairs):
        say(f"\nOn {verdict} deals, as a multiple of {labels[base]} (nodes: geometric mean)")
        rows = [row for row in findings.pairs if (row["second"], row["verdict"]) == (base, verdict)]
        _table(rows, ratios)


def _show_pairs(findings: Findings, method: str) -> None:
    jobs, labels = {job.label(): job for job in findings.jobs}, findings.short_labels()
    pairs = [
        pair
        for pair in findings.pairs
        if len(findings.pairs) <= _ALL_PAIRS or jobs[pair["first"]].is_next_to(jobs[pair["second"]])
    ]
    if pairs:
        say(f"\nDifferences on the same deals, in points ({method})")
        sides = {
            "this": lambda row: labels[row["first"]],
            "less": lambda row: labels[row["second"]],
        }
        _table(pairs, sides | _DIFFERENCE, words=2)


def _heading(title: str, findings: Findings) -> None:
    say(title)
    say(f"{findings.setting()}\n")


def _table(rows: Sequence[Record], columns: Columns, words: int = 1) -> None:
    """The first `words` columns are set left. No cell is ever cut to fit the terminal."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for index, name in enumerate(columns):
        table.add_column(name, justify="left" if index < words else "right")
    for row in rows:
        table.add_row(*(Text(cell(row)) for cell in columns.values()))
    text = io.StringIO()
    Console(file=text, width=10_000, color_system=None, force_jupyter=False).print(table)
    say(text.getvalue().rstrip("\n"))


def _count(name: str) -> Callable[[Record], str]:
    return lambda row: f"{row[name]:,}"


def _counts(*names: str) -> dict[str, Callable[[Record], str]]:
    return {name: _count(name) for name in names}


def _number(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def _money(score: float | None) -> str:
    return "-" if score is None else f"{'-' if score < 0 else '+'}${abs(score):.2f}"


def _percent(share: float | None) -> str:
    return _number(share, ".2%")


def _points(share: float | None) -> str:
    return _number(share and 100 * share, "+.2f")


def _interval(row: Record) -> str:
    return f"{100 * row['low']:.2f} to {100 * row['high']:.2f}"


def _ceiling(row: Record) -> str:
    return " to ".join(dict.fromkeys(_percent(row[end]) for end in ("ceiling", "ceiling_high")))


_DIFFERENCE: dict[str, Callable[[Record], str]] = {
    "difference": lambda row: _points(row["difference"]),
    "95% interval": lambda row: f"{_points(row['low'])} to {_points(row['high'])}",
    "p": lambda row: f"{row['p_value']:.2g}" if row["p_value"] > 1e-9 else "< 1e-9",
}
