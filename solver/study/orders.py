"""The move orders of a study, from names, text or weights."""

import json
from collections.abc import Iterable, Mapping, Sequence

from solver.game.errors import InvalidOptionError
from solver.game.rules import Rules
from solver.search.tuning import ORDERS, Tuning
from solver.study.jobs import Job

Weights = Mapping[str, int]
Orderings = bool | str | Iterable[str] | Mapping[str, str | Weights]


def order_jobs(given: Orderings, rules: Sequence[Rules]) -> list[Job]:
    """Each order with restarts on and off. One order alone is compared with the default."""
    orders = _read_orders(given)
    if len(orders) == 1:
        orders = {"default": ORDERS["default"]} | orders
    return [
        Job(kind="order", rules=each, player=name, code=_code(weights), restarts=restarts)
        for each in rules
        for restarts in (True, False)
        for name, weights in orders.items()
    ]


def _read_orders(given: Orderings) -> dict[str, Weights]:
    if given is True:
        return dict(ORDERS)
    if isinstance(given, Mapping):
        orders = {str(name): _weights(order) for name, order in given.items()}
    elif isinstance(given, Iterable):
        specs = [given] if isinstance(given, str) else given
        orders = {str(spec): _weights(spec) for spec in specs}
    else:
        orders = {}
    if not orders:
        raise InvalidOptionError(f"orderings must be True, names or named weights, not {given!r}")
    return orders


def _weights(order: object) -> Weights:
    """From a mapping, or text: a built-in name, weights, or both, as in `default,depth=60`."""
    if isinstance(order, Mapping):
        return order
    terms = [term.strip() for term in str(order).split(",")]
    base = ORDERS[terms.pop(0)] if terms[0] in ORDERS else {}
    try:
        changes = {name.strip(): int(weight) for name, weight in (t.split("=") for t in terms)}
    except ValueError:
        raise InvalidOptionError(
            f"{order!r} is no move order: use {', '.join(ORDERS)}, whole weights as in "
            "depth=3,lead=-1, or a name and the weights to change, as in default,depth=60"
        ) from None
    if len(changes) < len(terms):
        raise InvalidOptionError(f"the move order {order!r} gives one feature two weights")
    return base | changes


def _code(weights: Weights) -> str:
    return json.dumps(dict(Tuning(order=weights).order), sort_keys=True)
