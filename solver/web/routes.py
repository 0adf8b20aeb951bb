"""Which function answers each route, whether it is asked over HTTP or in a Web Worker."""

import json
from collections.abc import Callable

from solver.search.limits import Limits
from solver.web.capacity import Capacity
from solver.web.form import form_of
from solver.web.page import view_of
from solver.web.reading import InvalidRequestError, Json

Answer = Callable[[object], Json]

_MAX_DIGITS = 30

# These need only the rules, so the static site answers them before NumPy and the kernels arrive.
TABLE_ROUTES: dict[str, Answer] = {"/page/rules": form_of, "/page/view": view_of}


def search_routes(limits: Limits, capacity: Capacity) -> dict[str, Answer]:
    from solver.web.answers import Answers

    answers = Answers(limits, capacity)
    return {
        "/api/solve": answers.solve,
        "/api/hint": answers.hint,
        "/api/review": answers.review,
        "/page/plan": answers.plan,
    }


def read_json(body: str | bytes) -> object:
    try:
        return json.loads(body, parse_int=_integer, parse_float=_real)
    except RecursionError:
        raise InvalidRequestError("the request's JSON is nested too deeply") from None
    except ValueError as error:
        raise InvalidRequestError(f"the request is not JSON: {error}") from None


def _integer(digits: str) -> int | float:
    """An integer too long for any deal number is read as JavaScript would, as a float."""
    return int(digits) if len(digits) <= _MAX_DIGITS else float(digits)


def _real(digits: str) -> int | float:
    """Some game engines write every number with a point: `3.0` is a whole number."""
    number = float(digits)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
