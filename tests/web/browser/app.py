"""A simulated solitaire app, and a player who has only that and the page's words to go by."""

import re

from solver.advice.real_game import GameRecord
from solver.game.cards import Card
from solver.game.moves import Move

SCREEN = """async () => {
    await idle();
    while (document.querySelector("#guide:not([hidden]) .waiting")) await idle();
    const words = document.querySelector("#choose:not([hidden]) h2, #guide:not([hidden]) .box > *");
    return words.textContent;
}"""


class App:
    """A game that knows its deal. It refuses an illegal move, and shows only what an app shows."""

    def __init__(self, deal, rules, moves=()):
        self.game = GameRecord(deal, rules, moves)

    @property
    def table(self):
        return self.game.table

    @property
    def waste_in_sight(self):
        return self.table.waste[-self.game.rules.draw :]

    @property
    def foundation_tops(self):
        return [Card(rank, suit) for suit, rank in self.table.home.items() if rank]


def copy_the_table(player, app, *, stock=None):
    """Answer the editor's questions, perhaps with a wrong count of the `stock`."""
    while (words := player.page.evaluate(SCREEN)) != "Is this your table?":
        if column := re.fullmatch(r"Column (\d)", words):
            if "Count its face-down cards" in player["#question-note"].inner_text():
                player.count(len(app.table.hidden[int(column[1]) - 1]))
            player.pick(*app.table.shown[int(column[1]) - 1])
        elif words == "The foundations":
            player.pick(*app.foundation_tops)
        elif words == "The waste":
            player.pick(*app.waste_in_sight)
        else:
            assert words == "How many cards are left in the stock?"
            player.count(len(app.table.stock) if stock is None else stock)
        player.press("#edit-next")
    player.press("#edit-done")


def follow_the_guide(player, app, *, steps=1000):
    """Do in the app what the page says, until it ends. Returns the number of undos."""
    undos = 0
    while True:
        words = player.page.evaluate(SCREEN)
        if card := card_asked_for(words, app):
            player.type(str(card))
            continue
        if words == "Not settled":  # On a busy machine.
            player.press("#guide-retry")
            continue
        if not steps:
            return undos
        if undo := re.search(r"Undo .*?(\d+ )?moves?\b.*until the table looks like this", words):
            app.game.undo(int(undo[1] or 1))
            undos += 1
            piles = [at.split(":")[0] for at in player.places().values()]
            home = {suit: min(height, 2) for suit, height in app.table.home.items()}
            assert {suit: piles.count(suit) for suit in home} == home
            assert [piles.count(column) for column in "1234567"] == list(map(len, app.table.shown))
        elif moves := moves_in(words):
            for move in moves:
                app.game.play(move)
        else:
            return undos
        player.type("n")
        steps -= 1


def card_asked_for(words, app):
    if column := re.fullmatch(r"Which card turned up in column (\d)\?", words):
        return app.table.shown[int(column[1]) - 1][0]
    if waste := re.fullmatch(r"Which card is (?:(\d) below the|on) top of the waste\?", words):
        return app.waste_in_sight[-1 - int(waste[1] or 0)]
    return None


def moves_in(words):
    if moved := re.search(r"Move (\w+\S) .*?(its foundation|(?:in|empty) column (\d))\.", words):
        return [Move.parse(f"{moved[1]}-{moved[3] or 'F'}")]
    moves = []
    for what, times in re.findall(r"urn the (stock|waste over)(?: (twice|\d+))?", words):
        count = int(times.replace("twice", "2") or 1)
        moves += ["draw" if what == "stock" else "recycle"] * count
    return moves
