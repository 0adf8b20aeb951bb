"""From bytes to the lines and JSON objects that matter: encodings, comments and limits on size."""

import codecs
import json
import re
import unicodedata
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from solver.game.errors import InvalidDealError, KlondikeError

MAX_BYTES = 64 * 2**20
MAX_LINES = 1_000_000
MAX_LINE_LENGTH = 20_000

_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
# Byte-order marks, zero-width characters, and the selectors that follow an emoji suit.
_INVISIBLE = re.compile("[\ufeff\u200b-\u200f\u2060\ufe0e\ufe0f]")
# The wide forms of ASCII that East Asian keyboards type, which lie 0xFEE0 above it.
_FULL_WIDTH = re.compile("[\uff01-\uff5e]")
_LINE = re.compile(r"\S[^\n]*")
# PySolFC shows a deal number as #32000, which is no comment.
_COMMENT = re.compile(r"(?<![^\s,;])(?<!pysol: )(?<!^deal )(?<!^game )(?:#|//)|^```", re.IGNORECASE)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_QUOTES = str.maketrans('"“”„', "    ")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_LABEL = re.compile(r"([\w -]{1,30}):(.*)")


class LocatedError(InvalidDealError):
    """An error whose message already names its line."""


class Line(NamedTuple):
    """A line, whose `text` lacks comments and quotes. With `after_gap`, it follows a blank one."""

    number: int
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
        self._rest = _significant_lines(text)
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


@contextmanager
def at(line: Line) -> Iterator[None]:
    """Put a line's number on any error raised inside."""
    try:
        yield
    except LocatedError:
        raise
    except KlondikeError as error:
        raise LocatedError(f"line {line.number}: {error}") from None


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
    for encoding in _likely_encodings(data):
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            continue
    raise InvalidDealError("this is not text in UTF-8 or UTF-16")


def _likely_encodings(data: bytes) -> list[str]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return [encoding]
    even, odd = data[0:200:2].count(0), data[1:200:2].count(0)
    if abs(even - odd) > len(data[:200]) // 8:
        return ["utf-16-be" if even > odd else "utf-16-le"]
    # Cards are ASCII in the other old code pages too, so a wrong guess garbles only a title.
    return ["utf-8", "cp1250"]


def _significant_lines(text: str) -> Iterator[Line]:
    number, end, gap = 1, 0, False
    for match in _LINE.finditer(text):
        number += text.count("\n", end, match.start())
        gap = gap or _BLANK_LINE.search(text, end, match.start()) is not None
        end = match.end()
        content = _COMMENT.split(match[0], maxsplit=1)[0].translate(_QUOTES).strip()
        # A spreadsheet saves an empty row as its separators; a lone comma may be JSON's.
        if content.strip(",; \t") or match[0].strip() == ",":
            yield Line(number, unicodedata.normalize("NFC", content), match[0], gap)
            gap = False


MAX_JSON_DEPTH = 8
MAX_JSON_LENGTH = 50_000

_JSON_OPENING = re.compile(r'\{|\[\s*(?:[\[{"]|$)')
# A string runs to the end of the line if it is not closed, so that no text is scanned twice.
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.?)*"?|[\[\]{}]')


def opens_json(line: Line) -> bool:
    return _JSON_OPENING.match(line.raw) is not None


def take_json(lines: Lines) -> dict[str, object]:
    rows = _take_balanced(lines)
    try:
        value = json.loads("\n".join(row.raw for row in rows), object_pairs_hook=_unrepeated)
    except json.JSONDecodeError as error:
        number = rows[error.lineno - 1].number
        raise LocatedError(f"line {number}: broken JSON: {error.msg}") from None
    except InvalidDealError:
        raise
    except ValueError:
        raise InvalidDealError("broken JSON: a number is too long") from None
    if not isinstance(value, dict):
        raise InvalidDealError("JSON must be an object, or one object after another, not a list")
    return value


def _take_balanced(lines: Lines) -> list[Line]:
    rows: list[Line] = []
    depth = size = 0
    while (depth > 0 or not rows) and lines.peek():
        rows.append(lines.take())
        for token in _STRING_OR_BRACKET.findall(rows[-1].raw):
            depth += (token in ("[", "{")) - (token in ("]", "}"))
            if depth > MAX_JSON_DEPTH:
                raise InvalidDealError(f"JSON is nested deeper than the limit of {MAX_JSON_DEPTH}")
        size += len(rows[-1].raw)
        if size > MAX_JSON_LENGTH:
            raise InvalidDealError(
                f"a JSON object is over the limit of {MAX_JSON_LENGTH:,} characters"
            )
    return rows


def _unrepeated(pairs: list[tuple[str, object]]) -> dict[str, object]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise InvalidDealError(f"the JSON key {key[:20]!r} appears more than once")
    return dict(pairs)
