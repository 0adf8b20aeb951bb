"""The questions that `tuned` asks of a move, and the kinds of move that each is asked of.

Points files use these names, and `docs/reference/strategies.md` words each question.
"""

from enum import IntEnum

KINDS = ("column_home", "column_to_column", "waste_home", "waste_to_column", "turn")

Question = IntEnum(
    "Question",
    # The position
    "ALWAYS STOCK_UNSEEN STOCK_SHORT LAST_PASS FEW_HIDDEN NONE_HIDDEN COLUMN_EMPTY "
    # The card
    "NEEDS_PREPARING SAFE AHEAD_BY_3 AHEAD_BY_5 LOW HIGH KING KING_WITH_KINGS_UNSEEN "
    "COULD_GO_HOME TWO_PLACES TWIN_UNSEEN TWIN_IN_STOCK TWIN_FREE CHILD_UNSEEN "
    "BOTH_CHILDREN_UNSEEN CHILD_IN_STOCK CHILD_IS_COVERING NEXT_IN_SUIT_UNSEEN "
    "LEADS_TO_UNCOVERING LEADS_TO_UNCOVERING_IN_REACH LEADS_COVERING_HOME "
    # The column that it leaves
    "UNCOVERS UNCOVERS_2 UNCOVERS_3 UNCOVERS_4 UNCOVERS_5 UNCOVERS_DEEPEST EMPTIES "
    # The column that it goes to
    "ONTO_HIDDEN ONTO_3_HIDDEN ONTO_LONE_CARD ONTO_NEARLY_HOME ONTO_KING_RUN "
    # What can be played afterwards
    "FREES_COVERING BLOCKS_COVERING FREES_RUN FREES_CARD_HOME FREES_STOCK_CARD "
    "FREES_STOCK_CARD_HOME FREES_USEFUL_CARD BLOCKS_STOCK_CARD BLOCKS_STOCK_CARD_HOME "
    "BLOCKS_USEFUL_CARD LEAVES_NO_STOCK_PLAY LEAVES_3_STOCK_PLAYS "
    # Its place in the stock
    "ON_WASTE TURNS_2 TURNS_4 TURNS_8 NEXT_PASS THIS_PASS_ONLY LAST_IN_STOCK SKIPS_A_PLAY "
    "LAST_PLAY LAST_BUT_ONE_PLAY",
    start=0,
)
# The first question of each of those groups, and the kinds of move that the group is asked of.
_GROUPS = {
    Question.ALWAYS: KINDS,
    Question.NEEDS_PREPARING: KINDS[:-1],
    Question.UNCOVERS: ("column_home", "column_to_column"),
    Question.ONTO_HIDDEN: ("column_to_column", "waste_to_column"),
    Question.FREES_COVERING: KINDS[:-1],
    Question.ON_WASTE: ("waste_home", "waste_to_column"),
}
ASKED_OF = {
    question.name.lower(): _GROUPS[max(first for first in _GROUPS if first <= question)]
    for question in Question
}
