"""The fields that the tables of every kind of study share."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict

import numpy as np

from solver.play.intervals import rate_interval
from solver.study.jobs import MISSING, WON, Job, Numbers, Rows
from solver.study.store import Store, StoredJob, span_size
from solver.study.summary import stats
from solver.study.summary.tally import Tally
from solver.study.tables import Chunk, Record

VERDICTS = np.array(["unwinnable", "winnable", "unknown"], object)  # Indexed by outcome.


def tally_jobs(store: Store, jobs: Sequence[StoredJob]) -> Tally:
    tally = Tally(len(jobs))
    for _, rows in store.blocks(jobs):
        tally.add(rows)
    return tally


def identity(job: Job) -> Record:
    """The fields that say which job a row belongs to."""
    record = {} if job.kind == "solve" else {"strategy": job.player}
    record |= asdict(job.rules)
    extras: dict[str, Record] = {
        "solve": {},
        "play": {"stock_known": job.stock_known, "seed": job.seed},
        "order": {"restarts": job.restarts},
    }
    return record | extras[job.kind] | {"label": job.label()}


def coverage(stored: StoredJob, finished: int) -> Record:
    """Which deals were asked for, and how many of them are not yet begun."""
    source = stored.source.describe(stored.spans)
    return {"source": source, "pending": span_size(stored.spans) - finished}


def share(won: int, lost: int, unknown: int = 0) -> Record:
    """The share won, with an interval that holds however the unknowns fall."""
    low, high = rate_interval(won, lost, unknown)
    return {"rate": ratio(won, won + lost + unknown), "low": low, "high": high}


def ratio(total: float, count: float) -> float | None:
    return total / count if count else None


def paired_wins(
    tally: Tally, jobs: Sequence[Job], pairs: Sequence[tuple[int, int]], *, corrected: bool
) -> list[Record]:
    """The first job's win rate less the second's. Corrected ones hold for all pairs together."""
    z = stats.z_score(len(pairs) if corrected and pairs else 1)
    records: list[Record] = []
    for first, second in pairs:
        worst, best = tally.discords(first, second)
        low, high = stats.paired_interval(worst, best, z)
        records.append(
            {
                "first": jobs[first].label(),
                "second": jobs[second].label(),
                "deals": worst.deals,
                "first_only": worst.first,
                "second_only": best.second,
                "difference": ratio(tally.lead(first, second), worst.deals),
                "low": low,
                "high": high,
                "p_value": stats.paired_p_value(worst, best),
            }
        )
    if corrected:
        p_values = stats.holm([record["p_value"] for record in records])
        return [record | {"p_value": p} for record, p in zip(records, p_values, strict=True)]
    return records


def deal_chunks(
    jobs: Sequence[StoredJob], blocks: Iterable[tuple[Numbers, Rows]]
) -> Iterator[Chunk]:
    """Stored rows under the names that users see."""
    for numbers, rows in blocks:
        for stored, own in zip(jobs, rows, strict=True):
            present = own["outcome"] != MISSING
            if present.any():
                deal = {"source": stored.source.name, "deal": stored.source.ids(numbers[present])}
                yield deal | identity(stored.job) | _answers(stored.job, own[present])


def _answers(job: Job, rows: Rows) -> Chunk:
    answers: Chunk
    if job.kind == "play":
        answers = {
            "won": rows["outcome"] == WON,
            "cards_home": rows["home"],
            "moves": rows["effort"],
        }
    else:
        answers = {"verdict": VERDICTS[rows["outcome"]], "nodes": rows["effort"]}
    if job.kind == "solve":
        answers |= {name: rows[name] != 0 for name in ("implied", "verified")}
    return answers | {"seconds": rows["nanoseconds"] / 1e9}
