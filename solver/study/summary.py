"""From stored rows to the tables of each kind of study."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from solver.game.rules import vegas_score
from solver.players.rule_based.switches import ablations
from solver.study import stats
from solver.study.breakdowns import Breakdown
from solver.study.findings import Findings, Record
from solver.study.jobs import LOST, MISSING, OPEN, PROOFS, VERDICTS, WON, Job, Rows, identity
from solver.study.stats import EFFORT_EDGES, RowTotals, mean_interval, ratio, share
from solver.study.store import Store, StoredJob, span_size

BUDGETS = tuple(10**power for power in range(2, 8))


def sum_up(
    store: Store,
    stored: Sequence[StoredJob],
    others: Sequence[StoredJob],
    unpaired: Collection[str],
) -> Findings:
    """Sum up jobs of one kind and source. The ceilings of games are among the `others`."""
    totals, breakdowns = RowTotals(len(stored)), [Breakdown(each) for each in stored]
    for numbers, rows in store.blocks(stored):
        totals.add(rows)
        for each, own, breakdown in zip(stored, rows, breakdowns, strict=True):
            breakdown.add(
                numbers, own, store.read_features(each, int(numbers[0]), int(numbers[-1]))
            )
    kind, source = stored[0].job.kind, stored[0].source_key
    if kind == "play":
        solved = [each for each in others if (each.job.kind, each.source_key) == ("solve", source)]
        ceilings = [each for each in solved if not each.job.search]
        findings = _sum_games(store, stored, totals, ceilings, unpaired)
    elif kind == "order":
        findings = _sum_orders(store, stored, totals)
    else:
        findings = _sum_rates(stored, totals, breakdowns)
    return findings._replace(
        by=[row for each in breakdowns for row in each.by()],
        losses=[row for each in breakdowns for row in each.losses()],
        histograms=[
            row
            for index, each in enumerate(breakdowns)
            for row in each.histograms({v: bins[index] for v, bins in findings.spread.items()})
        ],
    )


def _total_jobs(store: Store, jobs: Sequence[StoredJob]) -> RowTotals:
    totals = RowTotals(len(jobs))
    for _, rows in store.blocks(jobs):
        totals.add(rows)
    return totals


def _coverage(stored: StoredJob, finished: int) -> Record:
    """Which deals were asked for, and how many of them are not yet begun."""
    source = stored.source.describe(stored.spans)
    return {"source": source, "pending": span_size(stored.spans) - finished}


def _paired_wins(
    totals: RowTotals, jobs: Sequence[Job], pairs: Sequence[tuple[int, int]], *, corrected: bool
) -> list[Record]:
    """The first job's win rate less the second's. Corrected ones hold for all pairs together."""
    z = stats.z_score(len(pairs) if corrected and pairs else 1)
    records: list[Record] = []
    for first, second in pairs:
        worst, best = totals.discords(first, second)
        low, high = stats.paired_interval(worst, best, z)
        records.append(
            {
                "first": jobs[first].label(),
                "second": jobs[second].label(),
                "deals": worst.deals,
                "first_only": worst.first,
                "second_only": best.second,
                "difference": ratio(totals.lead(first, second), worst.deals),
                "low": low,
                "high": high,
                "p_value": stats.paired_p_value(worst, best),
            }
        )
    if corrected:
        p_values = stats.holm([record["p_value"] for record in records])
        return [record | {"p_value": p} for record, p in zip(records, p_values, strict=True)]
    return records


def _sum_rates(
    stored: Sequence[StoredJob], totals: RowTotals, breakdowns: Sequence[Breakdown]
) -> Findings:
    jobs = [each.job for each in stored]
    summary = [
        _rate_row(each, totals.sums(index), breakdowns[index].lengths())
        for index, each in enumerate(stored)
    ]
    pairs = list(combinations(range(len(jobs)), 2))
    return Findings(
        stored,
        summary,
        _paired_wins(totals, jobs, pairs, corrected=False),
        totals.spread,
    )


def _rate_row(stored: StoredJob, sums: dict[str, int], lengths: Record) -> Record:
    counts = {name: sums[name] for name in ("won", "lost", "unknown")}
    deals = sum(counts.values())
    best: Record = {}
    if stored.job.kind == "best":  # Its intervals import SciPy, which a plain rate does without.
        best = _scores(deals, sums, "bound") | {"unsettled": sums["unsettled"]}
    return {
        **identity(stored.job),
        "deals": deals,
        **counts,
        **share(**counts),
        **best,
        **lengths,
        **{name: sums[name] for name in ("implied", "verified", *filter(None, PROOFS))},
        "nodes": sums["effort"],
        "seconds": sums["nanoseconds"] / 1e9,
        **_coverage(stored, deals),
    }


def ablation_players() -> list[str]:
    """Every strategy that an ablation compares."""
    return list(dict.fromkeys(name for each in ablations() for name in each.alone + each.removed))


def _sum_games(
    store: Store,
    stored: Sequence[StoredJob],
    totals: RowTotals,
    ceilings: Sequence[StoredJob],
    unpaired: Collection[str],
) -> Findings:
    """`ceilings` solve the same source. The `unpaired` players serve an ablation alone."""
    jobs = [each.job for each in stored]
    solved = {
        (each.job.rules, spans): _total_jobs(store, [each._replace(spans=spans)])
        for each in ceilings
        for spans in {played.spans for played in stored if played.job.rules == each.job.rules}
    }
    summary = [
        _game_row(each, totals.sums(index), solved.get((each.job.rules, each.spans)))
        for index, each in enumerate(stored)
    ]
    paired = [index for index, job in enumerate(jobs) if job.player not in unpaired]
    pairs = [
        (first, second)
        for first, second in combinations(paired, 2)
        if jobs[first].rules == jobs[second].rules or jobs[first].player == jobs[second].player
    ]
    wins = _paired_wins(totals, jobs, pairs, corrected=True)
    return Findings(stored, summary, wins, {}, _ablation(totals, jobs), unpaired)


def _game_row(stored: StoredJob, sums: dict[str, int], solved: RowTotals | None) -> Record:
    games = sums["won"] + sums["lost"]
    return {
        **identity(stored.job),
        "games": games,
        "won": sums["won"],
        **share(sums["won"], sums["lost"]),
        **_scores(games, sums, "home"),
        "moves": ratio(sums["effort"], games),
        "moves_won": ratio(sums["effort_won"], sums["won"]),
        "seconds": sums["nanoseconds"] / 1e9,
        **_ceiling(solved, span_size(stored.spans)),
        **_coverage(stored, games),
    }


def _scores(deals: int, sums: dict[str, int], upper: str) -> Record:
    """Mean cards home and Vegas score. The intervals end at that of the `upper` counts of cards."""
    low = mean_interval(deals, sums["home"], sums["home_squares"])
    high = mean_interval(deals, sums[upper], sums[f"{upper}_squares"])
    means = {
        "": ratio(sums["home"], deals),
        "_low": low and low[0],
        "_high": high and high[1],
    }
    return {f"cards_home{end}": mean for end, mean in means.items()} | {
        f"vegas{end}": None if mean is None else vegas_score(mean) for end, mean in means.items()
    }


def _ceiling(solved: RowTotals | None, deals: int) -> Record:
    """The share of these very deals that is proved winnable, and the share not proved lost."""
    if solved is None:
        return {"ceiling": None, "ceiling_high": None}
    sums = solved.sums(0)
    return {"ceiling": sums["won"] / deals, "ceiling_high": (deals - sums["lost"]) / deals}


def _ablation(totals: RowTotals, jobs: Sequence[Job]) -> list[Record]:
    """Each tip's effect, under each rule set for which all of the players have played."""
    where = {replace(job, code=""): index for index, job in enumerate(jobs)}
    heads, pairs = [], []
    for base in dict.fromkeys(replace(job, player="") for job in where):
        found = {name: where.get(replace(base, player=name), -1) for name in ablation_players()}
        if min(found.values()) < 0:
            continue
        rules = identity(Job(kind="solve", rules=base.rules))
        for each in ablations():
            for setting, names in (("alone", each.alone), ("with the others", each.removed)):
                heads.append({"tip": each.tip, "rule": each.label, "setting": setting} | rules)
                pairs.append((found[names[0]], found[names[1]]))
    effects = _paired_wins(totals, jobs, pairs, corrected=True)
    return [head | effect for head, effect in zip(heads, effects, strict=True)]


def _sum_orders(store: Store, stored: Sequence[StoredJob], totals: RowTotals) -> Findings:
    jobs = [each.job for each in stored]
    summary = [_order_row(each, totals, index) for index, each in enumerate(stored)]
    pairs = []
    for rules in dict.fromkeys(job.rules for job in jobs):
        same = [each for each in stored if each.job.rules == rules]
        pairs += _node_ratios(store, sorted(same, key=lambda each: not each.job.restarts))
    return Findings(stored, summary, pairs, totals.spread)


def _order_row(stored: StoredJob, totals: RowTotals, index: int) -> Record:
    sums = totals.sums(index)
    counts = {name: sums[name] for name in ("won", "lost", "unknown")}
    settled = totals.spread[WON][index] + totals.spread[LOST][index]
    return {
        **identity(stored.job),
        "games": sum(counts.values()),
        **counts,
        "nodes": sums["effort"],
        "seconds": sums["nanoseconds"] / 1e9,
        **{f"within_{most}": int(settled[most >= EFFORT_EDGES].sum()) for most in BUDGETS},
        **_coverage(stored, sum(counts.values())),
    }


def _node_ratios(store: Store, stored: Sequence[StoredJob]) -> list[Record]:
    """Each order against the first, on the won deals and on the lost ones.

    A deal has the verdict that any order found. An order that did not settle it counts with the
    nodes that it spent, so its true ratio is further from 1.
    """
    sums = {verdict: np.zeros((len(stored), 8)) for verdict in (WON, LOST)}
    for _, rows in store.blocks(stored):
        verdicts = rows["outcome"].max(axis=0)
        for verdict, totals in sums.items():
            totals += _ratio_terms(rows[:, verdicts == verdict])
    return [
        _ratio_row(each.job, stored[0].job, verdict, totals[index].tolist())
        for index, each in enumerate(stored)
        for verdict, totals in sums.items()
        if index > 0
    ]


def _ratio_terms(rows: Rows) -> np.ndarray:
    """For each order, the sums that `_ratio_row` reads, over the deals it shares with the first."""
    shared = (rows["outcome"] != MISSING) & (rows["outcome"][0] != MISSING)
    nodes, time = np.maximum(rows["effort"], 1), rows["nanoseconds"]
    logs = np.log(nodes / nodes[0])
    terms = (1, rows["outcome"] == OPEN, logs, logs**2, nodes, nodes[0], time, time[0])
    return np.stack([(term * shared).sum(axis=1) for term in terms], axis=1)


def _ratio_row(job: Job, base: Job, verdict: int, sums: list[float]) -> Record:
    deals, unknown, logs, squares, nodes, base_nodes, time, base_time = sums
    interval = mean_interval(deals, logs, squares)
    return {
        "first": job.label(),
        "second": base.label(),
        "verdict": VERDICTS[verdict],
        "deals": int(deals),
        "unknown": int(unknown),
        "node_ratio": math.exp(logs / deals) if deals else None,
        "low": interval and math.exp(interval[0]),
        "high": interval and math.exp(interval[1]),
        "total_node_ratio": ratio(nodes, base_nodes),
        "time_ratio": ratio(time, base_time),
    }
