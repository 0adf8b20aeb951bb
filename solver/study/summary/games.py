"""Sum up the games of strategies."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import combinations

from solver.game.rules import vegas_score
from solver.play.strategies import ablations
from solver.study.jobs import Job
from solver.study.results import Findings
from solver.study.store import Store, StoredJob, span_size
from solver.study.summary.records import coverage, identity, paired_wins, ratio, share, tally_jobs
from solver.study.summary.stats import mean_interval
from solver.study.summary.tally import Tally
from solver.study.tables import Record


def ablation_players() -> list[str]:
    """Every strategy that an ablation compares."""
    return list(dict.fromkeys(name for each in ablations() for name in each.alone + each.removed))


def sum_games(
    store: Store,
    stored: Sequence[StoredJob],
    ceilings: Sequence[StoredJob],
    unpaired: Collection[str],
) -> Findings:
    """`ceilings` solve the same source. The `unpaired` players serve an ablation alone."""
    tally, jobs = tally_jobs(store, stored), [each.job for each in stored]
    solved = {
        (each.job.rules, spans): tally_jobs(store, [each._replace(spans=spans)])
        for each in ceilings
        for spans in {played.spans for played in stored if played.job.rules == each.job.rules}
    }
    summary = [
        _totals(each, tally.sums(index), solved.get((each.job.rules, each.spans)))
        for index, each in enumerate(stored)
    ]
    paired = [index for index, job in enumerate(jobs) if job.player not in unpaired]
    pairs = [
        (first, second)
        for first, second in combinations(paired, 2)
        if jobs[first].rules == jobs[second].rules or jobs[first].player == jobs[second].player
    ]
    wins = paired_wins(tally, jobs, pairs, corrected=True)
    return Findings(jobs, summary, wins, {}, _ablation(tally, jobs), unpaired)


def _totals(stored: StoredJob, sums: dict[str, int], solved: Tally | None) -> Record:
    games = sums["won"] + sums["lost"]
    home = ratio(sums["home"], games)
    low, high = mean_interval(games, sums["home"], sums["home_squares"]) or (None, None)
    return {
        **identity(stored.job),
        "games": games,
        "won": sums["won"],
        **share(sums["won"], sums["lost"]),
        "cards_home": home,
        "vegas": _vegas(home),
        "vegas_low": _vegas(low),
        "vegas_high": _vegas(high),
        "moves": ratio(sums["effort"], games),
        "moves_won": ratio(sums["effort_won"], sums["won"]),
        "seconds": sums["nanoseconds"] / 1e9,
        **_ceiling(solved, span_size(stored.spans)),
        **coverage(stored, games),
    }


def _vegas(cards_home: float | None) -> float | None:
    return None if cards_home is None else vegas_score(cards_home)


def _ceiling(solved: Tally | None, deals: int) -> Record:
    """The share of these very deals that is proved winnable, and the share not proved lost."""
    if solved is None:
        return {"ceiling": None, "ceiling_high": None}
    sums = solved.sums(0)
    return {"ceiling": sums["won"] / deals, "ceiling_high": (deals - sums["lost"]) / deals}


def _ablation(tally: Tally, jobs: Sequence[Job]) -> list[Record]:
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
    effects = paired_wins(tally, jobs, pairs, corrected=True)
    return [head | effect for head, effect in zip(heads, effects, strict=True)]
