"""Read deals from text in any format, which is told from the content. It opens no file."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from solver.formats import apps, board, line, other_moves, other_solvers
from solver.formats.csv_rows import Row, opening_lines
from solver.formats.entry import Draft, Entry, only
from solver.formats.families import FAMILIES, deal_name, number_draft
from solver.formats.line import LINE_ORDERS, LineOrder
from solver.formats.rule_names import check_title, stated_in
from solver.formats.spelling import count_cards, is_mostly_cards
from solver.formats.spreadsheet import Sheet, find_sheet
from solver.formats.text import Line, Lines, at, decode, located, opens_json, take_json
from solver.game.errors import InvalidDealError, InvalidOptionError
from solver.game.position import Observation, Position
from solver.game.rules import Build, Rules
from solver.game.values import Choice

Reader = Callable[[Lines], Draft]

_MAX_ID_LENGTH = 80
_OWN_NUMBERS = re.compile(r"-?[0-9]{1,20}(?:-[0-9]+)?")
_CALLED_NUMBER = re.compile(r"(?:deal ?:?|game) *(?:[a-z-]+:)?(?:# ?|ms)?[0-9]+", re.IGNORECASE)
_FAMILY_NUMBERS = re.compile(r"([a-z-]+) ?:\s*(?:#|ms)?(-?[0-9][0-9-]*)", re.IGNORECASE)
_KSOLVE_RANDOM = re.compile(r"(?:ran ?:|r )\s*[0-9]+", re.IGNORECASE)
_HASH_BEFORE_NUMBER = re.compile(r"^[ \t]*#(?= ?[0-9]+[ \t]*$)", re.MULTILINE)

_MAX_TITLE_LENGTH = 120
_MAX_TITLE_CARDS = 3
_CARD = "(?:10|[2-9TJQKA])[CDHS♣♦♥♠]"
_SIGNS_OF_A_DEAL = [
    r"\d{21}",
    rf"(?:{_CARD}\W{{0,4}}){{{_MAX_TITLE_CARDS + 1}}}",
    rf"^(?:{'|'.join(FAMILIES)})\W*\d\S*$",
    r"^game ?: ?\d",
]
_DEAL = re.compile("|".join(_SIGNS_OF_A_DEAL), re.IGNORECASE)
_WORD = re.compile(r"[^\W\d]{2}")


def parse(
    text: str | bytes, *, rules: Rules | None = None, line_order: LineOrder = "columns"
) -> Position | Observation:
    """Read one deal or part-played game, in any format, or a deal number.

    The result is an `Observation` if two or more cards are unknown. Text that holds no position,
    or more than one, raises `InvalidDealError` naming the line and the cause.

    It carries `rules`, or else the rules that the text or its app states. A line of 52
    cards is read in `line_order`: by `columns`, as `dealt`, or `stock-reversed`. Where this
    program wrote the line, in JSON or CSV, its order is known.
    """
    layout = only(read_entries(text, line_order, rules.build if rules else None)).layout
    return layout.with_rules(rules) if rules else layout


def read_entries(
    data: str | bytes, line_order: LineOrder = "columns", build: Build | None = None
) -> Iterator[Entry]:
    """Every deal in a text, of which there is at least one. `build` overrides a stated one."""
    Choice(tuple(LINE_ORDERS)).check("line_order", line_order)
    text = decode(data)
    try:
        if draft := apps.read_whole_file(text):
            yield draft.entry("the saved game", build)
            return
    except InvalidOptionError as error:
        raise InvalidDealError(str(error)) from None
    lines = Lines(text)
    if sheet := _find_sheet(text):
        for row in sheet.rows:
            with located(row.number, lambda: row.last_number):  # noqa: B023
                entry = _read_row(row, sheet, line_order).entry(f"line {row.number}", build)
            yield entry
        return
    if lines.peek() is None:  # Then `#42` was meant as a deal, and not as a comment.
        lines = Lines(_HASH_BEFORE_NUMBER.sub("", text))
    if lines.peek() is None:
        raise InvalidDealError("found no deal: the input is empty, or only comments")
    if _starts_with_title(lines):
        with at(title := lines.take()):
            check_title(title.text)
    _refuse_hashed_numbers(lines)
    while first := lines.peek():
        with located(first.number, lambda: lines.last_number):
            entry = _read_any(lines, line_order).entry(f"line {first.number}", build)
        if entry.format in ("diagram", "pysol", "digits", "sigoden"):
            other_moves.skip_result(lines)
        yield entry


def _refuse_hashed_numbers(lines: Lines) -> None:
    """Among deal numbers, `#42` may be a deal, or one that was put aside as a comment."""
    first, hashed = lines.peek(), _HASH_BEFORE_NUMBER.search(lines.text)
    if first and hashed and _OWN_NUMBERS.fullmatch(first.text):
        with located(lines.text.count("\n", 0, hashed.start()) + 1):
            raise InvalidDealError(
                "a number after # may be a deal or a comment: delete the # or the whole line"
            )


def _read_any(lines: Lines, order: LineOrder | None) -> Draft:
    first = lines.peek()
    reader = _reader_for(first, lines) if first else None
    return reader(lines) if reader else line.read(lines, order)


def _reader_for(first: Line, lines: Lines) -> Reader | None:
    """The reader for what starts on this line, unless that is a deal line or nothing known."""
    if opens_json(first):
        return _read_json
    if apps.ADDRESS.fullmatch(first.text):
        return apps.read_address
    if first.label:
        if other_solvers.is_talon(first):
            return other_solvers.read_pysol
        if first.label == "foundations" and other_solvers.is_talon(lines.peek(1)):
            return other_solvers.read_pysol
        if other_solvers.is_diagram(lines):
            return other_solvers.read_diagram
        if other_solvers.is_sigoden(lines):
            return other_solvers.read_sigoden
        if board.key_of(first):
            return board.read
    if _OWN_NUMBERS.fullmatch(first.text) and not other_solvers.is_wrapped_deal(lines):
        return _read_number
    if _CALLED_NUMBER.fullmatch(first.text) and lines.peek(1) is None:
        return _read_number  # Above anything else it is a title.
    if other_solvers.is_digits(first.text):
        return other_solvers.read_digits
    if _KSOLVE_RANDOM.fullmatch(first.text) or _FAMILY_NUMBERS.fullmatch(first.text):
        return _read_number
    return None


def _find_sheet(text: str) -> Sheet | None:
    """The rows of the text, if it is CSV with more in it than deals."""
    titles: list[Line] = []
    for number, raw in opening_lines(text):
        plain = (alone := Lines(raw)).peek()
        # Board text has a `|` in its lines, which is no separator of cells.
        if plain and (opens_json(plain) or board.key_of(plain) or other_solvers.is_sigoden(alone)):
            break
        with located(number):
            sheet = find_sheet(text, number, raw)
        if sheet:
            for title in titles:
                with at(title):
                    check_title(title.text)
            return sheet
        titles += [plain._replace(number=number)] if plain else []
        # Whatever lies above the header is passed over, so it must be no deal in any format.
        if plain and any(
            is_deal(plain.text)
            for is_deal in (_OWN_NUMBERS.fullmatch, apps.ADDRESS.fullmatch, _has_signs_of_a_deal)
        ):
            break
    return None


def _read_row(row: Row, sheet: Sheet, order: LineOrder) -> Draft:
    text, cells = sheet.read(row)
    draft = _read_field("", text, partial(_read_any, order=None if sheet.is_ours else order))
    return _described(draft, cells)._replace(notice=draft.notice or sheet.notice)


def _described(draft: Draft, fields: Mapping[str, object]) -> Draft:
    """A deal with the id and the rules that the rest of its row or its JSON object gives it."""
    stated = {**draft.stated, **stated_in(fields)}
    return draft._replace(stated=stated, id=_id_in(fields) or draft.id)


def _id_in(fields: Mapping[str, object]) -> str:
    """What a row or a JSON object calls its deal."""
    family, number, name = (fields.get(key) for key in ("family", "number", "name"))
    if fields.get("id") not in (None, ""):
        name = fields["id"]
    elif isinstance(family, str) and family in FAMILIES and number is not None:
        name = deal_name(family, str(number).removesuffix(".0"))
    elif not isinstance(name, str) or re.search(r"\bline [0-9]", name):
        return ""
    return "".join(filter(str.isprintable, " ".join(str(name).split())[:_MAX_ID_LENGTH]))


def _starts_with_title(lines: Lines) -> bool:
    """Whether the first line is plainly no deal, not even a mistyped one, and more follows."""
    first = lines.peek()
    if first is None or lines.peek(1) is None:
        return False
    if numbered := _FAMILY_NUMBERS.fullmatch(first.text):
        return numbered[1].lower() in ("date", "deal", "title")
    return _reader_for(first, lines) is None and _could_be_title(first.text)


def _read_number(lines: Lines) -> Draft:
    text = " ".join(lines.take().text.split())
    if _KSOLVE_RANDOM.fullmatch(text):
        raise InvalidDealError(
            "KSolve's 'Ran:' numbers depend on its C++ library and cannot be dealt again: "
            "give the cards instead"
        )
    return number_draft(text)


def _read_json(lines: Lines) -> Draft:
    """Solvitaire's object, or one that our own `--json` printed."""
    fields = take_json(lines)
    if other_solvers.TABLEAU in fields:
        return _described(other_solvers.read_json(fields), fields)
    for key, reader in (("deal", partial(line.read, order=None)), ("board", board.read)):
        if isinstance(text := fields.get(key), str):
            return _described(_read_field(key, text, reader), fields)
    raise InvalidDealError(f'JSON needs the key "{other_solvers.TABLEAU}", or a "deal" line')


def _read_field(key: str, text: str, reader: Reader) -> Draft:
    try:
        lines = Lines(decode(text))
        if lines.peek() is None or text.startswith("#"):
            raise InvalidDealError(f"{text[:20]!r} is not a deal")
        draft = reader(lines)
        if extra := lines.peek():
            raise InvalidDealError(f"{extra.text[:20]!r} follows the deal")
    except InvalidDealError as error:
        cause = re.sub(r"^line 1: ", "", str(error)) if "\n" not in text else error
        raise InvalidDealError(f'in "{key}": {cause}' if key else cause) from None
    return draft


def _could_be_title(text: str) -> bool:
    """Tell a title from a mistyped deal, which must be refused and never skipped."""
    is_short_words = len(text) <= _MAX_TITLE_LENGTH and _WORD.search(text)
    return bool(is_short_words) and not _has_signs_of_a_deal(text)


def _has_signs_of_a_deal(text: str) -> bool:
    return bool(_DEAL.search(text)) or count_cards(text) > _MAX_TITLE_CARDS or is_mostly_cards(text)
