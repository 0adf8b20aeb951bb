"""`klondike verify`."""

import sys
from collections import Counter

import click

import solver
from solver.cli.options import is_given, json_option, line_order_option, open_game, rule_options
from solver.cli.output import say, say_board, say_deal, say_json
from solver.cli.progress import Ticker
from solver.formats.entry import Entry
from solver.formats.move_lists import read_moves
from solver.formats.sources import STDIN, named, read_source
from solver.formats.text import check_line_lengths, decode
from solver.game.cards import PACK
from solver.game.moves import Move, length
from solver.game.position import Position
from solver.game.rules import OPTIONS, Rules, rule_fields
from solver.proof_checker import MAX_BYTES as MAX_PROOF_BYTES
from solver.search.certify.checking import looks_like_proof
from solver.search.result import count_moves

NOT_VERIFIED = 1
MAX_GENERATED_BYTES = 2**30
# A generated deal lists the shuffles that were skipped before it, so its line may be long.
MAX_GENERATED_LINE_LENGTH = 1_000_000
_GLANCE = 2**16  # The bytes by which a proof is told from a list of moves.


@click.command()
@click.argument("source", metavar="DEAL")
@click.argument("words", nargs=-1, metavar="[MOVES | PROOF]...")
@line_order_option
@rule_options
@json_option
def verify(source: str, words: tuple[str, ...], rules: Rules, as_json: bool) -> None:
    """Check a win by replaying its moves, or a loss by checking its proof.

    MOVES is a list such as "draw 7H-4 AS-F", a file, or - for standard input. The output of
    `solve` will do. PROOF is a file that `solve --proof` wrote, or -. The exit status is 0 only if
    the moves are legal and win the game, or the proof shows this deal lost under these rules.

    Given only a file that `generate` wrote, it checks every deal in it.
    """
    if source == STDIN and words == (STDIN,):
        raise click.UsageError("The deal and the moves cannot both come from standard input.")
    if words:
        is_verified = _verify_game(*open_game(source, rules), words, as_json)
    else:
        is_verified = _verify_set(source, as_json)
    if not is_verified:
        sys.exit(NOT_VERIFIED)


def _verify_game(entry: Entry, rules: Rules, words: tuple[str, ...], as_json: bool) -> bool:
    position = entry.position
    name, content = read_source(words[0]) if len(words) == 1 else ("", " ".join(words))
    with named(name):
        if isinstance(content, bytes) and (name.endswith(".proof") or _is_proof(content)):
            return _verify_proof(entry, content, rules, as_json)
        moves = read_moves(content, position, rules)
    return _verify_line(entry, moves, rules, as_json)


def _is_proof(content: bytes) -> bool:
    """Told by its first lines, in any encoding, so that damage further on does not matter."""
    return looks_like_proof(content[:_GLANCE].replace(b"\0", b"").decode("ascii", "ignore"))


def _verify_proof(entry: Entry, content: bytes, rules: Rules, as_json: bool) -> bool:
    lemmas = fault = None
    try:
        lemmas = solver.verify_proof(entry.position, decode(content, MAX_PROOF_BYTES), rules=rules)
    except solver.KlondikeError as error:
        fault = str(error)
    if as_json:
        say_json({"verified": not fault, "lemmas": lemmas, "error": fault, **rule_fields(rules)})
        return not fault
    say_deal(entry, rules)
    if fault:
        say(f"The proof is rejected: {fault}.")
    else:
        size = "1 lemma" if lemmas == 1 else f"{lemmas:,} lemmas"
        say(f"Verified: this game cannot be won, by a proof of {size}.")
    return not fault


def _verify_set(source: str, as_json: bool) -> bool:
    """Check a file that `generate` wrote, in which each deal has its moves and its rules."""
    from solver.study.generate.records import check_generated, is_generated

    name, content = read_source(source, MAX_GENERATED_BYTES)
    outcomes: Counter[bool] = Counter()
    with named(name), Ticker() as ticker:
        text = decode(content, MAX_GENERATED_BYTES)
        check_line_lengths(text, MAX_GENERATED_LINE_LENGTH)
        if looks_like_proof(text[:_GLANCE]):
            raise click.UsageError("Give the deal before its proof: klondike verify DEAL FILE")
        if not is_generated(text):
            raise click.UsageError("Give the moves: a list, a file, or - for standard input.")
        if any(map(is_given, [*OPTIONS, "vegas"])):
            raise click.UsageError("A generated file states its rules: leave those options out.")
        for line, deal, fault in check_generated(text):
            outcomes[fault is None] += 1
            if as_json:
                ticker.clear()
                say_json({"name": deal, "line": line, "verified": fault is None, "error": fault})
            elif fault:
                ticker.clear()
                say(f"Line {line}, deal {deal}: {fault}.")
            ticker.show(f"{outcomes.total():,} deals checked")
    if not as_json:
        say(f"Verified {outcomes[True]:,} of {outcomes.total():,} deals.")
    return not outcomes[False]


def _verify_line(entry: Entry, moves: list[Move], rules: Rules, as_json: bool) -> bool:
    reached, played, fault = _play(entry.position, moves, rules)
    is_verified = reached.is_won and fault is None
    if as_json:
        say_json(
            {
                "verified": is_verified,
                "legal": fault is None,
                "length": length(moves[:played]),
                "cards_home": reached.cards_home,
                "illegal_move": played + 1 if fault else None,
                "error": fault,
                **rule_fields(rules),
            }
        )
    else:
        say_deal(entry, rules)
        _say_outcome(reached, length(moves[:played]), fault)
    return is_verified


def _play(position: Position, moves: list[Move], rules: Rules) -> tuple[Position, int, str | None]:
    """Where the legal moves lead, how many they are, and what is wrong with the next one."""
    waiting = iter(moves)
    try:
        return solver.replay(position, waiting, rules=rules), len(moves), None
    except solver.IllegalMoveError as error:
        played = len(moves) - len(list(waiting)) - 1
        return solver.replay(position, moves[:played], rules=rules), played, str(error)


def _say_outcome(reached: Position, made: int, fault: str | None) -> None:
    if made and not reached.is_won:
        say(f"After {count_moves(made)}:\n")
        say_board(reached)
        say()
    if fault:
        say(f"Illegal {fault}.")
    elif reached.is_won:
        say(f"Verified: a legal win in {count_moves(made)}.")
    else:
        home = f"{reached.cards_home} of {len(PACK)} cards"
        say(f"Not a win: every move is legal, but they leave {home} home.")
