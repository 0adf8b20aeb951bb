"""The questions that `tuned` asks of a move, and the kinds of move that each is asked of.

Points files use these names, and `docs/reference/strategies.md` words each question.
"""

from enum import IntEnum

KINDS = ("column_home", "column_to_column", "waste_home", "waste_to_column", "turn")

_GROUPS = (
    (  # The position
        KINDS,
        "always stock_unseen stock_short last_pass few_hidden none_hidden column_empty",
    ),
    (  # The card
        KINDS[:4],
        """needs_preparing safe ahead_by_3 ahead_by_5 low high king king_with_kings_unseen
        could_go_home two_places twin_unseen twin_in_stock twin_free child_unseen
        both_children_unseen child_in_stock child_is_covering next_in_suit_unseen
        leads_to_uncovering leads_to_uncovering_in_reach leads_covering_home""",
    ),
    (  # The column that it leaves
        ("column_home", "column_to_column"),
        "uncovers uncovers_2 uncovers_3 uncovers_4 uncovers_5 uncovers_deepest empties",
    ),
    (  # The column that it goes to
        ("column_to_column", "waste_to_column"),
        "onto_hidden onto_3_hidden onto_lone_card onto_nearly_home onto_king_run",
    ),
    (  # What can be played afterwards
        KINDS[:4],
        """frees_covering blocks_covering frees_run frees_card_home frees_stock_card
        frees_stock_card_home frees_useful_card blocks_stock_card blocks_stock_card_home
        blocks_useful_card leaves_no_stock_play leaves_3_stock_plays""",
    ),
    (  # Its place in the stock
        ("waste_home", "waste_to_column"),
        """on_waste turns_2 turns_4 turns_8 next_pass this_pass_only last_in_stock skips_a_play
        last_play last_but_one_play""",
    ),
)
ASKED_OF = {name: kinds for kinds, names in _GROUPS for name in names.split()}
Question = IntEnum("Question", [name.upper() for name in ASKED_OF], start=0)  # type: ignore[misc]
