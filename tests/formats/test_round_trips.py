"""Whatever a format writes reads back the same, and damaged text gives a position or an error."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solver import InvalidDealError, KlondikeError, Observation, Position, Rules, deal, parse
from solver.formats.entry import Entry
from solver.formats.move_lists import read_moves
from solver.formats.reading import read_entries
from solver.formats.writing import WRITERS, write
from solver.game.cards import PACK
from solver.game.position import lay_out, snapshot

openings = st.permutations(PACK).map(Position.from_cards)


def played(number, steps, passes=None):
    """A random game's position, with cards sent home whenever they can be."""
    chance, table = random.Random(number), lay_out(deal(number), Rules(draw=1, passes=passes))
    for _ in range(steps):
        if moves := list(table.legal_moves()):
            table.play(chance.choice([move for move in moves if move.kind == "home"] or moves))
    return snapshot(table)


def written(layout, name, **stated):
    return write(Entry(layout=layout, format=name, name="a deal", stated=stated), name)


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=25)
@given(positions=st.lists(openings, min_size=1, max_size=3), gap=st.sampled_from(["\n", "\n\n"]))
def test_fresh_deals_round_trip(name, positions, gap):
    entries = list(read_entries(gap.join(written(position, name) for position in positions)))
    assert [entry.layout for entry in entries] == positions
    assert {entry.format for entry in entries} == {"digits" if name == "deck-file" else name}


@pytest.mark.parametrize("name", ["board", "json", "sigoden"])
@settings(max_examples=25)
@given(number=st.integers(0, 10**6), steps=st.integers(1, 90))
def test_part_played_games_round_trip(name, number, steps):
    position = played(number, steps, passes=None if name == "board" else 1)
    assert parse(written(position, name)) == position


@settings(max_examples=25)
@given(number=st.integers(0, 10**6), steps=st.integers(0, 60))
def test_an_observation_prints_as_text_that_parses_back(number, steps):
    seen = played(number, steps).observe()
    assert parse(str(seen)) == seen


@pytest.mark.parametrize("name", ["line", "pysol", "reversed-pysol"])
def test_unknown_cards_round_trip(name):
    seen = deal(3).observe()
    assert parse(written(seen, name)) == seen


@pytest.mark.parametrize("first", WRITERS)
def test_any_format_may_follow_any_other(first):
    for second in WRITERS:
        text = f"{written(deal(1), first)}\n\n{written(deal(2), second)}"
        assert [entry.layout for entry in read_entries(text)] == [deal(1), deal(2)], second


@pytest.mark.parametrize("name", ["board", "sigoden"])
def test_a_stated_draw_round_trips(name):
    assert next(read_entries(written(deal(1), name, draw=2))).stated == {"draw": 2}


@pytest.mark.parametrize(
    ("layout", "name", "lost"),
    [
        (deal(1).observe(), "digits", "unknown cards"),
        (deal(1).play("draw"), "line", "a part-played game"),
        (played(1, 200), "json", "the passes used"),
    ],
)
def test_a_format_refuses_what_it_would_lose(layout, name, lost):
    with pytest.raises(InvalidDealError, match=f"the {name} format cannot hold {lost}"):
        written(layout, name)


SCRAPS = [*' \n\r\t,;:|-<>[]{}"\\#?019TKDhx♥\ufeff\0²٣İ', "10", "??", "null", "Talon:", "Game: "]


def damaged(text, chance):
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(text) + 1)
        end = start + chance.choice([0, 0, 1, 1, 2, 3, 30])
        middle = chance.choice(["", chance.choice(SCRAPS), text[start:end] * 2])
        text = text[:start] + middle + text[end:]
    lines = text.split("\n")
    if chance.random() < 0.2:
        lines.insert(chance.randrange(len(lines)), lines.pop(chance.randrange(len(lines))))
    return "\n".join(lines)


@pytest.mark.parametrize("name", WRITERS)
def test_damaged_text_gives_a_position_or_a_clear_error(name):
    chance = random.Random(name)
    texts = [written(deal(5), name)]
    if WRITERS[name].part_played:
        texts.append(written(played(5, 60, passes=1), name))
    outcomes = [outcome(damaged(chance.choice(texts), chance)) for _ in range(600)]
    messages = [found for found in outcomes if isinstance(found, str)]
    assert 0 < len(messages) < len(outcomes)
    for message in messages:
        assert message.startswith(("line", "expected one deal", "found no deal", "this is not"))
        assert len(message) < 1000


@given(st.binary(max_size=200) | st.text(max_size=200))
def test_noise_gives_a_position_or_an_error(noise):
    assert isinstance(outcome(noise), str | Position | Observation)
    assert isinstance(outcome(noise, read_moves), str | list)


def outcome(text, reader=parse):
    try:
        return reader(text)
    except KlondikeError as error:
        return str(error)
