"""From bytes to the lines and JSON objects that matter: encodings, comments and limits on size."""

import json
import re
import unicodedata
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple

from solver.game.errors import InvalidDealError, KlondikeError

MAX_BYTES = 64 * 2**20
MAX_LINES = 1_000_000
MAX_LINE_LENGTH = 20_000

# Cards are ASCII in the other old code pages too, so a wrong guess there garbles only a title.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1250"]
# What follows the `#` in a spreadsheet's cell whose formula failed.
SPREADSHEET_ERROR = r"N/A\b|NV\b|[A-ZÀ-Ž/0]{3,12}[!?]"
# Byte-order marks, zero-width characters, and the selectors that follow an emoji suit.
_INVISIBLE = re.compile("[\ufeff\u200b-\u200f\u2060\ufe0e\ufe0f]")
# The wide forms of ASCII that East Asian keyboards type, which lie 0xFEE0 above it.
_FULL_WIDTH = re.compile("[\uff01-\uff5e]")
_LINE = re.compile(r"\S[^\n]*")
# PySolFC shows a deal number as #32000, which is no comment. Nor is a failed formula.
_COMMENT = re.compile(
    rf"(?<![^\s,;])(?i:(?<!pysol: )(?<!^deal )(?<!^game ))(?:#(?!(?:{SPREADSHEET_ERROR})$)|//)|^```"
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_QUOTES = str.maketrans('"“”„', "    ")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_LABEL = re.compile(r"([\w -]{1,30}):(.*)")


class LocatedError(InvalidDealError):
    """An error whose message already names its line."""


class Line(NamedTuple):
    """A line, whose `text` lacks comments and quotes. With `after_gap`, it follows a blank one."""

    number: int
    start: int  # Its place in the whole text.
    text: str
    raw: str
    after_gap: bool = False

    @property
    def label(self) -> str:
        """The words before a colon, in lower case and parted by spaces, or nothing."""
        match = _LABEL.match(self.text)
        return " ".join(re.sub("[_-]", " ", match[1]).lower().split()) if match else ""

    @property
    def value(self) -> str:
        """What follows the label."""
        return self.text.partition(":")[2].strip()


class Lines:
    """The lines of a text that are not blank or comments, read one by one with lookahead."""

    def __init__(self, text: str) -> None:
        check_line_lengths(text)
        self.text = text
        self._rest = _significant_lines(text, 0, 1)
        self._ahead: deque[Line] = deque()
        self.last_number = 0

    def peek(self, skip: int = 0) -> Line | None:
        while len(self._ahead) <= skip:
            line = next(self._rest, None)
            if line is None:
                return None
            self._ahead.append(line)
        return self._ahead[skip]

    def take(self) -> Line:
        if self.peek() is None:
            raise InvalidDealError("the text ends in the middle of a deal")
        self.last_number = self._ahead[0].number
        return self._ahead.popleft()

    def skip_to(self, end: int) -> None:
        """Go on from a place in the text, which lies after the start of the next line."""
        line = self.take()
        self.last_number += self.text.count("\n", line.start, end)
        self._rest = _significant_lines(self.text, end, self.last_number)
        self._ahead.clear()


def span(first: int, last: int) -> str:
    return f"lines {first}-{last}" if last > first else f"line {first}"


@contextmanager
def located(first: int, last: Callable[[], int] = lambda: 0) -> Iterator[None]:
    """Put these lines on any error raised inside that does not name one itself."""
    try:
        yield
    except LocatedError:
        raise
    except KlondikeError as error:
        raise LocatedError(f"{span(first, last())}: {error}") from None


def at(line: Line) -> AbstractContextManager[None]:
    return located(line.number)


def decode(data: bytes | str, max_bytes: int = MAX_BYTES) -> str:
    """Text from UTF-8, UTF-16, UTF-32 or Windows-1250, with plain newlines."""
    if len(data) > max_bytes:
        raise InvalidDealError(f"the input is larger than the limit of {max_bytes >> 20:,} MB")
    text = data if isinstance(data, str) else _decode_bytes(data)
    if "\0" in text:
        raise InvalidDealError("this is not a text file")
    if not text.isascii():
        text = _FULL_WIDTH.sub(lambda found: chr(ord(found[0]) - 0xFEE0), _INVISIBLE.sub("", text))
    text = _COLOUR.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MAX_LINES:
        raise InvalidDealError(f"the input has more than the limit of {MAX_LINES:,} lines")
    return text


def check_line_lengths(text: str, limit: int = MAX_LINE_LENGTH) -> None:
    """Refuse a text with too long a line. This is quick at any size: call it before parsing."""
    start = 0
    while start + limit < len(text):
        end = text.rfind("\n", start, start + limit + 1)
        if end < 0:
            number = text.count("\n", 0, start) + 1
            raise LocatedError(f"line {number}: longer than the limit of {limit:,} characters")
        start = end + 1


def _decode_bytes(data: bytes) -> str:
    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=_ENCODINGS).best()
    if best is None:
        raise InvalidDealError("this is not a text file in UTF-8 or UTF-16")
    return str(best)


def _significant_lines(text: str, end: int, number: int) -> Iterator[Line]:
    gap = False
    for match in _LINE.finditer(text, end):
        number += text.count("\n", end, match.start())
        gap = gap or _BLANK_LINE.search(text, end, match.start()) is not None
        end = match.end()
        content = _COMMENT.split(match[0], maxsplit=1)[0].translate(_QUOTES).strip()
        if content.strip(",; \t"):  # A spreadsheet saves an empty row as its separators.
            yield Line(number, match.start(), unicodedata.normalize("NFC", content), match[0], gap)
            gap = False


MAX_JSON_LENGTH = 50_000

_JSON_OPENING = re.compile(r'\{|\[\s*(?:[\[{"]|$)')


def opens_json(line: Line) -> bool:
    return _JSON_OPENING.match(line.raw) is not None


def take_json(lines: Lines) -> dict[str, object]:
    """The object that starts on the next line."""
    first = lines.peek()
    assert first is not None
    text = lines.text[first.start : first.start + MAX_JSON_LENGTH]
    try:
        value, length = json.JSONDecoder(object_pairs_hook=_unrepeated).raw_decode(text)
    except json.JSONDecodeError as error:
        if len(text) == MAX_JSON_LENGTH and "\n" not in text[error.pos :].rstrip():
            raise InvalidDealError(
                f"a JSON object is over the limit of {MAX_JSON_LENGTH:,} characters"
            ) from None
        number = first.number + error.lineno - 1
        raise LocatedError(f"line {number}: broken JSON: {error.msg}") from None
    except RecursionError:
        raise InvalidDealError("JSON is nested too deeply") from None
    except InvalidDealError:
        raise
    except ValueError:
        raise InvalidDealError("broken JSON: a number is too long") from None
    if not isinstance(value, dict):
        raise InvalidDealError("JSON must be an object, or one object after another, not a list")
    lines.skip_to(first.start + length)
    return value


def _unrepeated(pairs: list[tuple[str, object]]) -> dict[str, object]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise InvalidDealError(f"the JSON key {key[:20]!r} appears more than once")
    return dict(pairs)
