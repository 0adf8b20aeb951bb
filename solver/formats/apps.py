"""What the apps that people play leave behind: a saved game, a log, or an address."""

import re
from urllib.parse import parse_qs
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from solver.formats.entry import Draft, Pile, Piles, foundation_heights
from solver.formats.families import number_draft
from solver.formats.spelling import read_card
from solver.formats.text import Lines
from solver.game.cards import PACK, SUITS, Card
from solver.game.errors import InvalidDealError
from solver.game.moves import COLUMN_COUNT
from solver.game.rules import OPTIONS

MAX_XML_LENGTH = 4 * 2**20

# Each pile of KPatience by its name, bottom card first, and whether each card is face up.
KpatPiles = dict[str, dict[Card | None, bool]]


def read_whole_file(text: str) -> Draft | None:
    """The game in a save or a log, which is read as a whole; `None` if the text is neither."""
    if text.lstrip().startswith(_XML_STARTS):
        return _read_kpat(_parse_xml(text))
    if any(marker in text for marker in _MICROSOFT_MARKERS):
        return _read_microsoft_log(text)
    return None


# Green Felt

ADDRESS = re.compile(
    r"<?(?:https?://)?(?:www\.)?greenfelt\.net/(?P<game>[\w-]*)/?(?:\?(?P<query>[^\s#>]*))?\S*",
    re.IGNORECASE,
)
_GREEN_FELT_DRAWS = {"klondike": 1, "klondike3": 3}


def read_address(lines: Lines) -> Draft:
    """The address of a game says all that is needed, so nothing is fetched."""
    address = ADDRESS.fullmatch(lines.take().text)
    assert address is not None
    draw = _GREEN_FELT_DRAWS.get(address["game"].lower())
    if draw is None:
        raise InvalidDealError(
            f"Green Felt's {address['game'][:20]!r} is not klondike or klondike3"
        )
    numbers = parse_qs((address["query"] or "").lower()).get("game", [])
    if len(numbers) != 1:
        raise InvalidDealError("a Green Felt address needs one game number, as in ?game=815")
    return number_draft(f"greenfelt:{numbers[0]}")._replace(stated={"draw": draw})


# The Microsoft Solitaire Collection

_MICROSOFT_MARKERS = ("SolitaireGameLogic::TryLoadGame", "SolvableDeckAppComponent")
# Longer than any time or other number of 64 bits.
_LONG_NUMBER = re.compile(r"[0-9]{21,}")


def _read_microsoft_log(text: str) -> Draft:
    for line in reversed(text.split("\n")):
        is_marked = any(marker in line for marker in _MICROSOFT_MARKERS)
        if is_marked and (numbers := _LONG_NUMBER.findall(line)):
            notice = "Took the last deal number in the log. Compare the board with your screen."
            return number_draft(f"microsoft:{numbers[-1]}")._replace(notice=notice)
    raise InvalidDealError("this log of the Microsoft Solitaire Collection has no deal number")


# KPatience

_XML_STARTS = ("<?xml", "<!DOCTYPE", "<kpat-game", "<dealer")
_KPAT_COLUMNS = [f"play{index}" for index in range(COLUMN_COUNT)]
_KPAT_FOUNDATIONS = [f"target{index}" for index in range(len(SUITS))]
_KPAT_PILES = ["talon", *_KPAT_FOUNDATIONS, *_KPAT_COLUMNS, "pile"]
_OLDER_PILES = dict(zip(map(str, [*range(12), 13]), _KPAT_PILES, strict=True))
_OLDER_CARDS = {(str(SUITS.index(card.suit)), str(card.rank)): card for card in PACK}
_OLDER_KLONDIKE = "18"


def _parse_xml(text: str) -> Element:
    if len(text) > MAX_XML_LENGTH:
        raise InvalidDealError(f"a saved game is over the limit of {MAX_XML_LENGTH >> 20} MB")
    tree, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = tree.start, tree.end
    parser.StartDoctypeDeclHandler = _refuse_declarations
    try:
        parser.Parse(text.lstrip(), True)
    except (expat.ExpatError, UnicodeError) as error:
        raise InvalidDealError(f"broken XML: {error}") from None
    return tree.close()


def _refuse_declarations(_name: str, _system: str | None, _public: str | None, has: int) -> None:
    """Only declarations can name another file or blow a small text up, and a save has none."""
    if has:
        raise InvalidDealError("XML that declares entities or attributes is not read")


def _read_kpat(root: Element) -> Draft:
    if root.tag == "kpat-game" and root.get("game-type") == "klondike":
        (piles, recycles), options = _replay_states(root), root.get("game-type-options", "")
    elif root.tag == "dealer" and root.get("id") == _OLDER_KLONDIKE:
        piles, recycles, options = _older_piles(root), 0, root.get("options", "")
    else:
        raise InvalidDealError("this XML is not a game of Klondike saved by KPatience")
    hidden: list[Pile] = []
    shown: list[Pile] = []
    for number, name in enumerate(_KPAT_COLUMNS, 1):
        cards, faces = list(piles[name]), list(piles[name].values())
        if faces != sorted(faces):
            raise InvalidDealError(f"column {number} has a face-down card on a face-up one")
        hidden.append(cards[: faces.count(False)])
        shown.append(cards[faces.count(False) :])
    found = Piles(
        hidden=hidden,
        shown=shown,
        stock=list(piles["talon"])[::-1],
        waste=list(piles["pile"]),
        foundations=foundation_heights(card for name in _KPAT_FOUNDATIONS for card in piles[name]),
        recycles=recycles,
    )
    draw = {"draw": OPTIONS["draw"].read(options)} if options else {}
    return Draft(found, "kpat", {"app": "kpat", **draw})


def _replay_states(root: Element) -> tuple[KpatPiles, int]:
    """The piles after the current state, and how often the waste was turned over before it."""
    piles: KpatPiles = {name: {} for name in _KPAT_PILES}
    recycles = 0
    for number, state in enumerate(root.findall("state")):
        moves = state.findall("move")
        recycles += number > 0 and any(move.get("pile") == "talon" for move in moves)
        for move in moves:
            name, position = move.get("pile", ""), move.get("position", "")
            if name not in piles or not re.fullmatch("[0-9]{1,2}", position):
                raise InvalidDealError(f"no place {position[:20]!r} in a pile {name[:20]!r}")
            for place, element in enumerate(move.findall("card"), int(position)):
                card = read_card(f"{element.get('rank')} of {element.get('suit')}")
                was_up = next((pile.pop(card) for pile in piles.values() if card in pile), False)
                is_up = {"face-up": True, "face-down": False}.get(element.get("turn", ""), was_up)
                cards = list(piles[name].items())
                piles[name] = dict([*cards[:place], (card, is_up), *cards[place:]])
        if state.get("current") == "true":  # The later states were undone.
            break
    return piles, recycles


def _older_piles(root: Element) -> KpatPiles:
    piles: KpatPiles = {name: {} for name in _KPAT_PILES}
    for pile in root.findall("pile"):
        for element in pile.findall("card"):
            name = _OLDER_PILES.get(pile.get("index", ""))
            card = _OLDER_CARDS.get((element.get("suit", ""), element.get("value", "")))
            if name is None or card is None:
                raise InvalidDealError(
                    f"pile {pile.get('index')!r:.20} is not Klondike's, or holds what is not a card"
                )
            piles[name][card] = element.get("faceup") == "1"
    return piles
