"""Rows as bytes, and how two answers for one deal are merged."""

import zlib

import numpy as np

from solver.study.jobs import FIELDS, LOST, MISSING, Rows, missing_rows

BLOCK_SIZE = 4096  # Block n holds the deals from n * BLOCK_SIZE on. A pack lies within one block.
_LATER = list(FIELDS)[list(FIELDS).index("later_budget") :]
# The plane of each byte of a row. A store allows every column eight.
_PLANES = np.concatenate([8 * place + np.arange(n) for place, n in enumerate(FIELDS.values())])


def block_start(deal: int) -> int:
    return deal - deal % BLOCK_SIZE


def block_end(deal: int) -> int:
    return block_start(deal) + BLOCK_SIZE - 1


def pack_rows(rows: Rows) -> bytes:
    """Rows in under 4 bytes each, since like bytes are compressed side by side.

    A plane is one byte of every row, with `outcome` counted from `MISSING`. A bit for each plane
    says whether any of it is not zero, and zlib's stream of those planes follows.
    """
    rows = rows.copy()
    rows["outcome"] -= MISSING
    used = np.bitwise_or.reduce(rows.view("<i8").reshape(len(rows), -1)).view(np.uint8) != 0
    planes = rows.view(np.uint8).reshape(len(rows), -1).T[used]
    stream = zlib.compressobj(strategy=zlib.Z_RLE)
    parts = (stream.compress(plane.tobytes()) + stream.flush(zlib.Z_BLOCK) for plane in planes)
    bits = np.isin(np.arange(8 * len(FIELDS)), _PLANES[used])
    return b"".join([np.packbits(bits).tobytes(), *parts, stream.flush()])


def unpack_rows(data: bytes) -> Rows:
    used = np.flatnonzero(np.unpackbits(np.frombuffer(data, np.uint8, len(FIELDS)))[_PLANES])
    planes = np.frombuffer(zlib.decompress(data[len(FIELDS) :]), np.uint8).reshape(len(used), -1)
    rows: Rows = missing_rows(1, planes.shape[1])[0]
    rows["outcome"] = 0
    cells = rows.view(np.uint8).reshape(len(rows), -1)
    for index, plane in zip(used, planes, strict=True):
        cells[:, index] = plane
    rows["outcome"] += MISSING
    return rows


def merge_rows(old: Rows, new: Rows) -> None:
    """Put new rows over old ones. Two runs may share a store, so none is replaced by less."""
    if (old["outcome"] == MISSING).all():
        old.view(np.uint8)[:] = new.view(np.uint8)  # As bytes, or NumPy copies field by field.
        return
    keeps_verdict = (new["outcome"] >= LOST) & (new["verified"] >= old["verified"])
    keeps_cards = (new["home"] >= old["home"]) & (new["home_bound"] <= old["home_bound"])
    is_news = (new["outcome"] != MISSING) & (keeps_verdict | (old["outcome"] < LOST))
    is_news &= keeps_cards | (old["home_bound"] == 0)
    keeps_later = is_news & (new["later_budget"] == 0) & (new["outcome"] == old["outcome"])
    takes_later = ~is_news & (new["later_budget"] != 0) & (new["outcome"] == old["outcome"])
    later = old[_LATER][keeps_later]
    np.copyto(old, new, where=is_news)
    old[_LATER][keeps_later], old[_LATER][takes_later] = later, new[_LATER][takes_later]
