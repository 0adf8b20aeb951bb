"""Rule sets that between them vary every option."""

from solver import Rules

RULES = [
    Rules(),
    Rules(draw=1),
    Rules(draw=1, passes=1),
    Rules(passes=3, take_back=False),
    Rules(draw=1, take_back=False),
    Rules(draw=2, passes=2),
    Rules(draw=24),
    Rules(draw=1, clock=240, pace=1.5),
    Rules(spaces="any"),
    Rules(spaces="any", build="same-suit", draw=1),
    Rules(spaces="any", build="any-suit", passes=2),
    Rules(spaces="none", draw=1),
    Rules(spaces="none", build="same-suit", take_back=False),
    Rules(spaces="none", build="any-suit"),
    Rules(build="same-suit", clock=300),
    Rules(build="any-suit"),
]
