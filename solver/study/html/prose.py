"""What a report says of a study in words: its finding, and how that was measured."""

from collections.abc import Iterator, Sequence
from itertools import product
from operator import itemgetter

from solver.study.findings import Findings, Record, finished
from solver.study.stats import MIN_SAMPLE

_HEADINGS = {
    "solve": "How many deals can be won",
    "best": "How many deals can be won, and how many cards can go home",
    "play": "How often strategies win",
    "order": "How much search each move order needs",
}


def heading(findings: Findings) -> str:
    return _HEADINGS[findings.kind]


def finding(findings: Findings) -> list[str]:
    """The main finding in a sentence, and then one for each further question that was asked."""
    rows = [row for row in findings.featured() if finished(row)]
    if not rows:
        return ["No deal is finished yet."]
    if findings.kind == "order":
        sentences = [_orders(findings, rows)]
    else:
        sentences = [_rates(findings, rows), *_gap(findings, rows), *_extras(findings, rows)]
    if any(row["pending"] for row in findings.summary):
        sentences.append("The study is unfinished, so these figures may still change.")
    return sentences


def _ends(rows: Sequence[Record], field: str) -> tuple[Record, Record]:
    ranked = sorted(rows, key=itemgetter(field), reverse=True)
    return ranked[0], ranked[-1]


def _share(row: Record) -> str:
    return f"{row['rate']:.1%} (95% interval {row['low']:.1%} to {row['high']:.1%})"


def _rates(findings: Findings, rows: Sequence[Record]) -> str:
    (most, least), name = _ends(rows, "rate"), findings.short_labels()
    first, last = name[most["label"]], name[least["label"]]
    if findings.kind == "play":
        start = f"With hidden cards, “{first}” won {_share(most)} of {finished(most):,} games"
        rest = f", and “{last}” won {least['rate']:.1%}"
    else:
        deals = f"{_share(most)} of {finished(most):,} deals"
        start = f"With every card known, {deals} can be won at {first}"
        rest = f", and {least['rate']:.1%} at {last}"
    others = "; the others lie between" * (len(rows) > 2)
    return start + rest * (len(rows) > 1) + others + "."


def _gap(findings: Findings, rows: Sequence[Record]) -> Iterator[str]:
    labels = {row["label"] for row in _ends(rows, "rate")}
    for pair in findings.pairs:
        if {pair["first"], pair["second"]} == labels and pair["deals"]:
            is_clear = pair["low"] > 0 or pair["high"] < 0
            yield (
                f"On the same deals they are {abs(100 * pair['difference']):.1f} points apart, "
                f"which is {'more than' if is_clear else 'no more than'} chance would explain."
            )


def _extras(findings: Findings, rows: Sequence[Record]) -> Iterator[str]:
    """Each further result, for the row that wins most."""
    best = _ends(rows, "rate")[0]
    where = f"For “{findings.short_labels()[best['label']]}”,"
    if findings.vegas:
        outcome = "loses" if best["vegas"] < 0 else "wins"
        yield f"{where} a Vegas game {outcome} ${abs(best['vegas']):.2f} on average."
    elif findings.kind == "best":
        yield f"{where} {best['cards_home']:.1f} cards can go home on average."
    if best.get("length") is not None:
        yield f"{where} the shortest win found takes {best['length']:.1f} moves on average."
    if groups := [row for row in findings.by if row["label"] == best["label"]]:
        yield f"{where} {_widest_split([row for row in groups if row['deals'] >= MIN_SAMPLE])}."
    mistakes = [
        r for r in findings.losses if r["label"] == best["label"] and r["median_move"] is not None
    ]
    if mistakes:
        worst = max(mistakes, key=itemgetter("games"))
        yield (
            f"{where} the kind of move that throws away most winnable games is "
            f"{worst['cause']}, with {worst['games']:,}."
        )


def _widest_split(groups: Sequence[Record]) -> str:
    """The two values of a feature whose intervals lie furthest apart."""
    pairs = [
        (a, b)
        for a, b in product(groups, repeat=2)
        if a["feature"] == b["feature"] and a["high"] < b["low"]
    ]
    if not pairs:
        return "no feature clearly changes the rate"
    low, high = max(pairs, key=lambda pair: pair[1]["low"] - pair[0]["high"])
    return (
        f"the rate is {low['rate']:.1%} where {low['feature']} is {low['value']}, and "
        f"{high['rate']:.1%} where it is {high['value']}"
    )


def _orders(findings: Findings, rows: Sequence[Record]) -> str:
    means = [row | {"nodes": row["nodes"] / finished(row)} for row in rows]
    (most, least), name = _ends(means, "nodes"), findings.short_labels()
    return (
        f"The order “{name[least['label']]}” searched the fewest positions, {least['nodes']:,.0f} "
        f"a deal, and “{name[most['label']]}” the most, {most['nodes']:,.0f}."
    )


_SOLVING = (
    "A solver that knows every card looked for a win in each deal, so its rates are an upper bound "
    "on real play. A deal counts as lost only if the search proved that it has no win. One that "
    "reached a limit is unknown: it does not count as won, and it widens the interval."
)
_PLAYING = "Each strategy played the same deals once, and saw only what a player at the table sees."
_INTERVALS = (
    "A rate has Wilson's 95% interval. Two rates are compared deal by deal, with Tango's interval "
    "and McNemar's exact test."
)
_CORRECTED = "Bonferroni's correction widens those intervals, and Holm's raises the p-values."
_ORDERING = (
    "The solver settled the same deals with each order of trying moves, and counted the positions "
    "(nodes) that it searched. A ratio of nodes is a geometric mean over the deals, with Student's "
    "95% interval on the logarithms. A deal that an order left open counts with the nodes spent."
)
_GROUPING = (
    "The deals were grouped by each feature on its own. The groups' intervals are not corrected "
    "for their number, and a feature may go with a win without causing it."
)
_BISECTING = (
    "For each lost game, the solver found by bisection the move after which no win was left. It "
    "knew the hidden cards, so a losing move may have looked sound."
)


def method(findings: Findings) -> list[str]:
    kind, extras = findings.kind, findings.extras
    sentences = {
        _SOLVING: kind in ("solve", "best"),
        _PLAYING: kind == "play",
        _ORDERING: kind == "order",
        "A verdict is implied if it follows from one under other rules, without a search.": any(
            row.get("implied") for row in findings.summary
        ),
        _INTERVALS: kind != "order",
        _CORRECTED: kind == "play" and findings.pairs,
        "A mean has Student's interval.": kind in ("best", "play") or extras.shortest,
        "Each tip was measured alone, and among the other four.": findings.ablation,
        _GROUPING: findings.by,
        _BISECTING: findings.losses,
    }
    return [sentence for sentence, applies in sentences.items() if applies]
