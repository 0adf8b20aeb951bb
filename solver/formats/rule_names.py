"""The rules that a table's columns or a JSON object's keys state, under the names people use."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from solver.formats.csv_rows import column_name
from solver.game.errors import InvalidDealError
from solver.game.rules import OPTIONS
from solver.game.stated import Stated
from solver.game.values import Switch

# Words that may stand beside a rule's name and leave it plain, as in `max passes allowed`.
_FILLERS = {"card", "cards", "count", "mode", "of", "per", "rule", "s", "sec", "seconds", "size"}
_BOUNDS = {"allow", "allowed", "limit", "max", "maximum", "n", "num", "number"}
_DRAW_NAMES = ("draw", "draws", "drawcount", "turn")
_OTHER_NAMES = {
    **{name: name for name in OPTIONS if name != "draw"},
    **dict.fromkeys(("take_backs", "takeback", "takebacks"), "take_back"),
}
_WHOLE_NAMES = {
    "time_limit": "clock",
    "pass_limit": "passes",
    "empty_columns": "spaces",
    "turn": None,
}
# These may be a rule, or may count what happened in a game. Two redeals are three passes.
_DOUBTFUL = re.compile(
    r"(?:^|_)(?:draw[sn]?|pass(?:es)?|re_?deals?|recycles?|take_?backs?|worry|clock|spaces)"
    r"(?:$|_|[0-9])|^(?:turn|flip|cycles?)$"
)
# These are doubtful only if what they hold sounds like a rule.
_VAGUE = re.compile(r"(?:game_)?(?:rules?|rule_?set|variant|mode|type|options?|settings|game)")
_RULE_WORDS = re.compile(r"draw|turn|flip|pass|redeal|vegas|three|^[13]$", re.IGNORECASE)
_VEGAS_SWITCH = re.compile(r"(?:las_)?vegas(?:_(?:scoring|mode|rules))?")
_RULE_IN_TITLE = re.compile(
    r"\b(?:(?:draw|turn)[ -]?(?:one|two|[124-9]|[12][0-9])"
    r"|(?:[0-9]+|one|three)[ -]pass(?:es)?|vegas)\b",
    re.IGNORECASE,
)
_NO_LIMIT = ("", "inf", "nan", "infinite", "∞")


@lru_cache(maxsize=1024)
def rule_named(label: str) -> str | None:
    """The rule that a column plainly names, if any. One that may name a rule is refused."""
    name = column_name(label)
    words = [word for word in name.split("_") if word not in _FILLERS]
    rule = _OTHER_NAMES.get("_".join(word for word in words if word not in _BOUNDS))
    rule = _WHOLE_NAMES.get(name, "draw" if "_".join(words) in _DRAW_NAMES else rule)
    if rule is None and _DOUBTFUL.search(name):
        raise _doubtful(label)
    return rule


def may_state_rule(name: str) -> bool:
    """Whether `stated_in` looks at a column of this name."""
    is_vague = _VAGUE.fullmatch(name) and name != "game"
    return bool(rule_named(name) or is_vague or "vegas" in name or name == "scoring")


def stated_in(fields: Mapping[str, object]) -> Stated:
    """The rules among a row's cells or an object's values."""
    stated: dict[str, Any] = {}
    for label, value in fields.items():
        if rule := rule_named(label):
            is_given = value not in ("", None) or _may_be_none(rule)
            if is_given and stated.setdefault(rule, read := _read(rule, value)) != read:
                raise InvalidDealError(f"{rule} is stated twice, with different values")
        elif _is_vegas(column_name(label), str(value).lower()):
            stated["vegas"] = True
        elif _VAGUE.fullmatch(label) and _sounds_like_a_rule(label, str(value)):
            raise _doubtful(label)
    return stated


def check_title(text: str) -> None:
    """Refuse a title that names other rules than the default, since a title is passed over."""
    if _RULE_IN_TITLE.search(text):
        raise InvalidDealError(
            f"the title {text[:40]!r} names a rule, and titles are not read. "
            "Start it with # to make it a comment, and give the rule as an option"
        )


def _is_vegas(name: str, value: str) -> bool:
    if _VEGAS_SWITCH.fullmatch(name):
        return Switch().read(value) is True
    return name == "scoring" and "vegas" in value


def _sounds_like_a_rule(label: str, value: str) -> bool:
    return bool(_RULE_WORDS.search(value)) and not (label == "game" and value.isdigit())


def _doubtful(label: str) -> InvalidDealError:
    return InvalidDealError(
        f"{label[:40]!r} may state a rule, but does not plainly say which. If it does, name it "
        f"one of {', '.join(OPTIONS)} (passes count the first one too); if not, rename it"
    )


def _may_be_none(rule: str) -> bool:
    return OPTIONS[rule].default is None


def _read(rule: str, value: object) -> Any:
    if not isinstance(value, str):
        return OPTIONS[rule].kind.check(rule, value)
    if _may_be_none(rule) and value.lower() in _NO_LIMIT:
        return None
    return OPTIONS[rule].read(re.sub(r"(?i)^draw[ -]?| pass(es)?$", "", value).replace(",", "."))
