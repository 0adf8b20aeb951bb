"""Cards as people type them: `10h`, `T♥`, `ten of hearts`, `Hearts Ten`, `W pik`, `??`."""

import re
from collections.abc import Iterable, Iterator

from solver.formats.entry import Pile
from solver.game.cards import PACK, RANKS, SUITS, Card
from solver.game.errors import InvalidDealError

_FACE_NAMES = "ace two three four five six seven eight nine ten jack queen king"
_FACES = {
    **{face: rank for rank, face in enumerate(RANKS.lower(), 1)},
    **{name: rank for rank, name in enumerate(_FACE_NAMES.split(), 1)},
    **{"10": 10, "w": 11, "d": 12, "as": 1, "walet": 11, "dama": 12, "król": 13, "krol": 13},
}
_SUIT_NAMES = {
    **{"clubs": "C", "diamonds": "D", "hearts": "H", "spades": "S"},
    **{"club": "C", "diamond": "D", "heart": "H", "spade": "S"},
    **{"trefl": "C", "karo": "D", "kier": "H", "pik": "S"},
}
_SYMBOLS = dict(zip("♣♦♥♠♧♢♡♤", SUITS * 2, strict=True))
_SUITS = _SUIT_NAMES | _SYMBOLS | {suit.lower(): suit for suit in SUITS}
_PLAIN = {str(card): card for card in PACK}


def _any_of(words: Iterable[str]) -> str:
    return "|".join(sorted(words, key=len, reverse=True))


_FACE, _SYMBOL = _any_of(_FACES), _any_of(_SYMBOLS)
_END = r"(?![^\s,;])"
# Cards with suit symbols may run together; any other word ends at a separator.
_WORD = re.compile(
    rf"""
      (?P<face>{_FACE}) (?: [\s_-]* (?:of[\s_-]+)? (?P<name>{_any_of(_SUIT_NAMES)}) {_END}
                          | \s* (?P<symbol>{_SYMBOL})
                          | (?P<letter>[cdhs]) {_END} )
    | (?P<first_symbol>{_SYMBOL}) (?P<last_face>{_FACE}) (?=[\s,;]|{_SYMBOL}|$)
    | (?P<first_name>{_any_of(_SUIT_NAMES)}) [\s_-]* (?P<named_face>{_FACE}) {_END}
    | (?P<half>(?:{_FACE})\?|\?(?:[cdhs]|{_SYMBOL})) {_END}
    | (?P<unknown>\?+) (?: [x*×] (?P<times>[1-9][0-9]?) {_END} )?
    | (?P<other>[^\s,;]+)
    """,
    re.VERBOSE,
)
_SUIT_FIRST = re.compile(r"([cdhs])(10|[2-9tjqka])")


def read_cards(text: str, *, suit_first: bool = False) -> Pile:
    """The cards in some text, with `None` for each `??`. `suit_first` also admits `h7` for 7H.

    Question marks that run together count in pairs, unless their number is odd. A card that is
    half hidden, as in `4?`, is unknown.
    """
    try:
        return [_PLAIN[word] for word in text.split()]
    except KeyError:
        pass
    cards: Pile = []
    for word in _words(text):
        if word["unknown"]:
            marks = len(word["unknown"])
            cards += [None] * int(word["times"] or (marks if marks % 2 else marks // 2))
        elif word["half"]:
            cards.append(None)
        elif not word["other"]:
            suit = word["name"] or word["symbol"] or word["letter"]
            face = word["face"] or word["last_face"] or word["named_face"]
            cards.append(
                Card(_FACES[face], _SUITS[suit or word["first_symbol"] or word["first_name"]])
            )
        elif suit_first and (match := _SUIT_FIRST.fullmatch(word[0])):
            cards.append(Card(_FACES[match[2]], _SUITS[match[1]]))
        else:
            raise InvalidDealError(_why_not_a_card(_as_typed(word[0], text)))
    return cards


def read_card(text: str) -> Card | None:
    """Exactly one card, or `None` for `??`."""
    cards = read_cards(text)
    if len(cards) != 1:
        raise InvalidDealError(f"{text[:20]!r} is not one card")
    return cards[0]


def count_cards(text: str) -> int:
    return sum(not word["other"] for word in _words(text))


def is_mostly_cards(text: str) -> bool:
    """Whether at least half of the words are cards: a deal, perhaps mistyped, and not a title."""
    are_cards = [not word["other"] for word in _words(text)]
    return 2 * sum(are_cards) >= len(are_cards)


def _words(text: str) -> Iterator[re.Match[str]]:
    return _WORD.finditer(text.lower())


def _as_typed(word: str, text: str) -> str:
    return next((typed for typed in re.split(r"[\s,;]", text) if typed.lower() == word), word)


def _why_not_a_card(word: str) -> str:
    lower = word.lower()
    if lower == "dk":
        return f"{word!r} is ambiguous: write KD for the king of diamonds, or D kier or D karo"
    if lower.endswith("k") and lower[:-1] in _FACES:
        return f"{word!r} is ambiguous: K could be kier or karo, so write the suit out"
    if lower in _FACES:
        return f"{word!r} is not a card: it needs a suit joined to it, as in 7H"
    if re.fullmatch(rf"1[1-4]?(?:[cdhs]|{_SYMBOL})", lower):
        return f"{word!r} is not a card: the ranks are A, 2 to 10, J, Q and K"
    if _SUIT_FIRST.fullmatch(lower):
        return f"{word!r} is not a card: write the rank first, as in 7H"
    return f"{word[:20]!r} is not a card"
