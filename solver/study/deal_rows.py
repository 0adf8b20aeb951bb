"""The table of deals: stored rows under the names that users see."""

from collections.abc import Iterator, Sequence

import numpy as np

from solver.study.breakdowns import causes_of
from solver.study.features import OWN
from solver.study.jobs import MISSING, PROOFS, VERDICTS, WON, Extras, Job, Rows, identity
from solver.study.results import Chunk
from solver.study.store import Store, StoredJob


def deal_chunks(store: Store, jobs: Sequence[StoredJob], extras: Extras) -> Iterator[Chunk]:
    """Every job gets the columns of all the `extras`, so that the table has one shape."""
    for numbers, rows in store.blocks(jobs):
        for stored, own in zip(jobs, rows, strict=True):
            present = own["outcome"] != MISSING
            if present.any():
                span = int(numbers[0]), int(numbers[-1])
                columns = store.read_features(stored._replace(extras=extras), *span)
                yield {
                    "source": stored.source.name,
                    "deal": stored.source.ids(numbers[present]),
                    **identity(stored.job),
                    **_answers(stored.job, own[present]),
                    **_later_answers(extras, own[present]),
                    **{
                        key.removesuffix(OWN): np.array(values, object)[codes[present]]
                        for key, (values, codes) in columns.items()
                    },
                }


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
    if job.kind in ("solve", "best"):
        answers |= {name: rows[name] != 0 for name in ("implied", "verified")}
    if job.kind == "best":
        answers |= {"cards_home": rows["home"], "cards_home_bound": rows["home_bound"]}
    return answers | {"seconds": rows["nanoseconds"] / 1e9}


def _later_answers(extras: Extras, rows: Rows) -> Chunk:
    """Null wherever there is no such thing, or none was looked for."""
    answers: Chunk = {}
    if extras.verify:
        answers["proof"] = np.array(PROOFS, object)[rows["proof"]]
    if extras.shortest:
        answers |= {name: np.ma.masked_equal(rows[name], 0) for name in ("length", "length_bound")}
    if extras.losses:
        answers["cause"] = causes_of(rows)
        answers["losing_move"] = np.ma.masked_equal(rows["losing_move"], 0)
    return answers
