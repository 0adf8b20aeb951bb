"""The checker as a program: it stands alone, and rejects whatever it does not expect."""

import ast
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solver import proof_checker
from solver.proof_checker import RejectedError, check

DEAL = (
    "3H 3D 9S 7C 6C AS 7S JD AD 2D 9D 9H 4D 4H 8S AC 2C 2S TC 8H TH KS KD JC 5C 3C "
    "AH KC 5S 8C 6S QS 5D 7D TS JH QD 9C TD QC 4S 2H 4C 5H 6D 3S 8D 7H 6H QH JS KH"
)
# Version 1 of the format, as the solver first wrote it. It must be accepted for good.
PROOF = f"""klondike proof: 1
deal: {DEAL}
draw: 3
passes: unlimited
take back: yes
spaces: king
build: alternate
lemma 1: stay 8S; gone 7D
lemma 2: stay 8S; gone 7H
lemma 3: stay 5S 6C 7D 7H 8C 8S; gone 5H; far 5S; from 1 2
lemma 4: stay 2D 3D 3H 5S 5D 5H 6C 7D 7H 8C 8S TC QS KC; far 5D; from 1 2 3
end
"""
BOARD = PROOF.replace(
    f"deal: {DEAL}",
    """1: 3H
2: 3D | 9S
3: 7C 6C | AS
4: 7S JD AD | 2D
5: 9D 9H 4D 4H | 8S
6: AC 2C 2S TC 8H | TH
7: KS KD JC 5C 3C AH | KC
stock: QS 5D 7D TS JH QD 9C TD QC 4S 2H 4C 5H 6D 3S 8D 7H 6H QH JS KH
waste: 5S 8C 6S
foundations:
passes used: 0""",
)


# The other clauses of version 1.
SPLIT = PROOF.replace("lemma 4", "lemma 4: stay 8S; gone 6S; held 6S; split 6S; from 1 2\nlemma 5")
TIMED = """klondike proof: 1
deal: JS KC JD 8S 5C TS 4D QS KD 7H 6C TC 9H 6S 9C 3S AD AH AC 2D KH 3C TH 8D KS 4C \
3D JC 9D 6H 7S 8H 7C 6D 4H 4S 5S 7D QD 2C 3H 9S 5D AS JH 5H 2H 8C QC QH 2S TD
draw: 1
passes: 1
take back: yes
spaces: king
build: alternate
lemma 1: stay 2D 2H 3D 5D 5H; pass 1; turned 19
lemma 2: stay 2D 2H 3D 5D 5H 9C TD; from 1
end
"""
HOME_FOR_GOOD = """klondike proof: 1
deal: 9C 5D 5C TH 7H 3D TD 8D AD 2H KD 6C QD AH 9S 5S 6S QH 7C TS 7S 4S 4C 3H 5H 4H \
3S KC 4D 6H 3C QS 2D JS QC AC AS 8S 2C TC KH KS 6D JH 9H 9D 8C 7D JC JD 2S 8H
draw: 3
passes: unlimited
take back: no
spaces: king
build: alternate
lemma 1: stay 2H 3D 5D 9C 9S TS KC; home 3C
lemma 2: stay 2H 3C 3D 4D 5D 6H 9C 9S TS KC; far 4D 6H; from 1
end
"""


@pytest.mark.parametrize(
    ("text", "needed", "instead"),
    [
        (SPLIT, "split 6S; from 1 2", "split 6S; from 1"),
        (SPLIT, "held 6S; ", ""),
        (TIMED, "turned 19", "turned 18"),
        (TIMED, "passes: 1", "passes: 2"),
        (HOME_FOR_GOOD, "take back: no", "take back: yes"),
    ],
    ids=["both cases", "held", "time", "passes", "take-backs"],
)
def test_each_kind_of_lemma_holds_only_with_what_it_needs(text, needed, instead):
    assert check(text)
    with pytest.raises(RejectedError, match="does not follow"):
        check(text.replace(needed, instead))


def test_it_imports_only_the_standard_library():
    nodes = list(ast.walk(ast.parse(Path(proof_checker.__file__).read_text())))
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    names += [name.name for node in nodes if isinstance(node, ast.Import) for name in node.names]
    assert {name.split(".")[0] for name in names} <= sys.stdlib_module_names


@pytest.mark.parametrize(
    ("content", "status", "words"),
    [
        (PROOF.encode(), 0, "This game cannot be won:\n1: | 3H\n2: 3D | 9S"),
        (PROOF.replace("from 1 2 3", "from 1 2").encode(), 1, "line 11: the lemma does not follow"),
        (b"\xff" + PROOF.encode(), 1, "Not proved"),
        (None, 1, "Not proved"),
    ],
    ids=["sound", "unsound", "not text", "missing"],
)
def test_a_copy_runs_by_itself(tmp_path, content, status, words):
    shutil.copy(proof_checker.__file__, tmp_path / "check.py")
    if content:
        (tmp_path / "proof").write_bytes(content)
    command = [sys.executable, "-I", "-S", "check.py", "proof"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (status, "")
    assert words in done.stdout


@pytest.mark.parametrize(
    "text",
    [
        PROOF,
        BOARD,
        "\ufeff" + PROOF.replace("\n", "\r\n"),
        PROOF.replace("\n", "\r").rstrip(),
        "# My game\n\n" + PROOF.replace(" ", " \t").replace("\n", "  # so far\n\n"),
    ],
    ids=["deal", "board", "windows", "mac", "comments"],
)
def test_a_proof_reads_however_it_was_saved(text):
    game, lemmas = check(text)
    assert (game.hidden[1], game.shown[1], game.draw, lemmas) == (["3D"], ["9S"], 3, 4)


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("proof: 1", "proof: 2", "line 1: this checker reads version 1, not '2'"),
        ("klondike ", "", "line 1: expected 'klondike proof:'"),
        ("1: 3H", "1: 3H 2S", "each card once"),
        ("1: 3H", "1:", "each card once"),
        ("1: 3H", "1: 1H", "'1H' is not a card"),
        ("foundations:", "foundations: AC", "each card once"),
        ("3D | 9S", "3D 9S", "9S cannot lie on 3D"),
        ("3D | 9S", "3D 9S |", "no face-up card"),
        ("3D | 9S", "| 3D | 9S", r"'\|' is not a card"),
        ("used: 0", "used: -1", "expected a number"),
        ("draw: 3", "draw: 0", "from 1 to 24"),
        ("draw: 3", "draw: ٣", "from 1 to 24"),
        ("draw: 3", "draw: 1", "does not follow"),
        ("unlimited", "100", "from 1 to 99"),
        ("back: yes", "back: maybe", "'yes' or 'no'"),
        ("spaces: king", "spaces: any", "only kings"),
        ("alternate", "any-suit", "alternate colours"),
        ("lemma 2", "lemma 3", "expected the next lemma"),
        ("gone 7D", "gone 7D; gone 7H", "empty or repeated"),
        ("gone 7D", "gone 7D;", "empty or repeated"),
        ("gone 7D", "gone 7D; trust me", "unknown"),
        ("gone 7D", "gone 7D; from 1", "expected a number"),
        ("gone 7D", "gone 7D; stay KS", "empty or repeated"),
        ("stay 8S; gone 7D", "stay KS", "gone at the start cannot stay"),
        ("gone 7D", "gone 7D; far 8S", "far card must stay in the talon"),
        ("gone 7D", "moved 7D 7H", "one card"),
        ("gone 7D", "gone 7D; pass 2", "expected a number"),
        ("gone 7D", "gone 7D; split KS", "does not follow"),
        ("from 1 2 3", "from 1 2 4", "from 1 to 3"),
        ("from 1 2 3", "from 0 1 2 3", "from 1 to 3"),
        ("from 1 2 3", "from" + " 1" * 300, "too many"),
        ("far 5D;", "far 5D; gone 4C;", "not about the start"),
        ("far 5D;", "far 5D; pass 2; turned 0;", "not about the start"),
        ("end\n", "", "cut short"),
        ("end\n", "end\nend\n", "more after"),
        ("end\n", ":\nend\n", "no label"),
    ],
)
def test_damage_is_named(old, new, fault):
    assert BOARD.count(old) == 1
    with pytest.raises(RejectedError, match=fault):
        check(BOARD.replace(old, new))


def test_a_proof_needs_a_lemma():
    with pytest.raises(RejectedError, match="not about the start"):
        check(PROOF[: PROOF.index("lemma 1")] + "end")


def test_no_beginning_of_a_proof_is_a_proof():
    for length in range(len(PROOF) - 1):
        with pytest.raises(RejectedError):
            check(PROOF[:length])


@pytest.mark.parametrize(
    ("unit", "count", "fault"),
    [
        (" ", proof_checker.MAX_BYTES, "larger than 32 MB"),
        ("\n", proof_checker.MAX_LINES, "too many lines"),
        ("#", proof_checker.MAX_LINE_LENGTH, "too long"),
    ],
    ids=["bytes", "lines", "length"],
)
def test_an_oversize_proof_is_rejected(unit, count, fault):
    with pytest.raises(RejectedError, match=fault):
        check(PROOF + unit * count + "\n")


@given(st.integers(0, len(BOARD)), st.integers(0, 9), st.text(" \n:;|#0129AKCSlé\0", max_size=4))
def test_any_edit_is_rejected_or_proves_the_same_cards_lost(place, length, new):
    try:
        game, _ = check(BOARD[:place] + new + BOARD[place + length :])
    except RejectedError:
        return
    assert game[:5] == check(BOARD)[0][:5]
