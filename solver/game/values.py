"""The kinds of value that an option takes: how each is checked, read from text and written."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from solver.game.errors import InvalidOptionError

_TIME = re.compile(
    r"(?P<minutes>\d{1,6}(?:\.\d+)?)(?::(?=[0-5]\d$)|\s*m(?:in(?:ute)?s?)?\.?\s*)"
    r"(?:(?P<seconds>[0-5]?\d)\s*(?:s(?:ec(?:ond)?s?)?)?)?"
)
_SECONDS_UNIT = re.compile(r"\s*s(?:ec(?:ond)?s?)?$")
_SWITCH_WORDS = {
    **dict.fromkeys(("yes", "y", "on", "true", "1"), True),
    **dict.fromkeys(("no", "n", "off", "false", "0"), False),
}


def check_type(name: str, value: object, kind: type, *, optional: bool = False) -> None:
    """Raise `InvalidOptionError` unless an option is of this type, or is `optional` and `None`."""
    if not (isinstance(value, kind) or (optional and value is None)):
        raise InvalidOptionError(f"{name} must be a {kind.__name__}, not {value!r}")


def whole_number(name: str, value: object, low: int, high: int | None = None) -> int:
    """Return an option's value as an `int`, or raise `InvalidOptionError` naming its range.

    A float such as 3.0 is whole too: that is how a table of data often holds one.
    """
    if type(value) is int or _is_whole(value):
        number = int(value)  # type: ignore[call-overload]
        if number >= low and (high is None or number <= high):
            return int(number)
    span = f"of at least {low}" if high is None else f"from {low} to {high}"
    raise InvalidOptionError(f"{name} must be a whole number {span}, not {value!r}")


def _is_whole(value: object) -> bool:
    if isinstance(value, Integral):
        return not isinstance(value, bool)
    return isinstance(value, Real) and float(value).is_integer()


def seconds(name: str, value: object) -> float:
    """Return an option's value as a `float`, or raise unless it is a positive, finite time."""
    if isinstance(value, Real) and not isinstance(value, bool):
        with suppress(OverflowError):
            if 0 < float(value) < math.inf:
                return float(value)
    raise InvalidOptionError(f"{name} must be a positive number of seconds, not {value!r}")


class Kind:
    """A kind of value. `choices` lists the values, if they are few."""

    choices: tuple[Any, ...] = ()

    def check(self, name: str, value: object) -> Any:
        """The value in its plain Python type, or an `InvalidOptionError` that names the option."""
        raise NotImplementedError

    def read(self, text: str) -> object:
        """The value that lower-case text stands for, or else the text, for `check` to refuse."""
        return text

    def write(self, value: Any) -> str:
        """Text that `read` reads back."""
        return str(value)


@dataclass(frozen=True)
class Count(Kind):
    low: int
    high: int

    def check(self, name: str, value: object) -> int:
        return whole_number(name, value, self.low, self.high)

    def read(self, text: str) -> object:
        return int(text) if re.fullmatch(r"[-+]?\d{1,18}", text) else text[:20]


class Seconds(Kind):
    def check(self, name: str, value: object) -> float:
        return seconds(name, value)

    def read(self, text: str) -> object:
        """Read `300`, `300 s`, `5:00`, `5 min` or `4 min 30 s`."""
        if time := _TIME.fullmatch(text):
            return 60 * float(time["minutes"]) + int(time["seconds"] or 0)
        try:
            number = float(_SECONDS_UNIT.sub("", text))
        except ValueError:
            return text[:20]
        return number if math.isfinite(number) else text[:20]

    def write(self, value: float) -> str:
        return repr(value).removesuffix(".0")


class Switch(Kind):
    choices = (False, True)

    def check(self, name: str, value: object) -> bool:
        # NumPy's scalars give their Python value as `item()`.
        plain = value.item() if getattr(value, "shape", None) == () else value  # type: ignore[attr-defined]
        if not isinstance(plain, bool):
            raise InvalidOptionError(f"{name} must be True or False, not {value!r}")
        return plain

    def read(self, text: str) -> object:
        return _SWITCH_WORDS.get(text, text[:20])

    def write(self, value: bool) -> str:
        return "yes" if value else "no"


@dataclass(frozen=True)
class Choice(Kind):
    choices: tuple[str, ...]

    def check(self, name: str, value: object) -> str:
        if not (isinstance(value, str) and value in self.choices):
            raise InvalidOptionError(
                f"{name} must be one of {', '.join(self.choices)}, not {value!r}"
            )
        return str(value)

    def read(self, text: str) -> object:
        return re.sub(r"[\s_]+", "-", text[:20])


@dataclass(frozen=True)
class Unlimited(Kind):
    """A limit, or `None` for no limit, which is written as `word`.

    A data frame holds `None` as infinity or as `NA`, and among counts also as not-a-number.
    """

    limit: Kind
    word: str

    def check(self, name: str, value: object) -> Any:
        if value is None or type(value).__name__ == "NAType":
            return None
        if isinstance(value, Real) and (
            value == math.inf or (value != value and isinstance(self.limit, Count))
        ):
            return None
        if isinstance(value, str) and isinstance(self.read(value), str):
            noun = "a whole number" if isinstance(self.limit, Count) else "a number of seconds"
            raise InvalidOptionError(f"{name}: {value!r} is neither {noun} nor {self.word!r}")
        return self.limit.check(name, value)

    def read(self, text: str) -> object:
        return None if text in ("unlimited", "none") else self.limit.read(text)

    def write(self, value: Any) -> str:
        return self.word if value is None else self.limit.write(value)
