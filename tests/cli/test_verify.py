"""`klondike verify`."""

import json

import pytest


@pytest.mark.parametrize("flags", [[], ["--json"], ["--steps"]])
def test_the_output_of_solve_verifies(klondike, flags):
    result = klondike("verify", 42, "-", stdin=klondike("solve", 42, *flags).stdout)
    assert result.exit_code == 0
    assert "Verified: a legal win in" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["AH-F 2H-F 7D-3 draw"], "Illegal move 3 (7D-3): 7D does not fit on TH in column 3."),
        (["AH-F", "2H-F"], "every move is legal, but they leave 2 of 52 cards home"),
        (["AH-F 2H-F 2H-7", "--no-take-back"], "take-backs are off"),
        (["draw recycle", "--draw", 24, "--passes", 1], "no passes are left"),
        (["draw draw draw", "--clock", 4], "move 3 (draw): the clock allows only 2 moves"),
    ],
)
def test_a_failure_says_why(klondike, arguments, message):
    result = klondike("verify", 42, *arguments)
    assert result.exit_code == 1
    assert message in result.stdout


def test_json_locates_the_illegal_move(klondike, tmp_path):
    (tmp_path / "moves").write_text("AH-F\n2H-F\n7D-3\ndraw\n")
    found = json.loads(klondike("verify", 42, tmp_path / "moves", "--json").stdout)
    assert (found["verified"], found["legal"]) == (False, False)
    assert (found["illegal_move"], found["length"], found["cards_home"]) == (3, 2, 2)


def test_a_generated_file_is_checked_deal_by_deal(klondike):
    deals = [
        json.loads(line)
        for line in klondike("generate", "--count", 3, "--json").stdout.splitlines()
    ]
    intact = klondike("verify", "-", stdin="\n".join(map(json.dumps, deals)))
    assert (intact.exit_code, intact.stdout) == (0, "Verified 3 of 3 deals.\n")
    deals[1]["moves"].pop()
    spoilt = klondike("verify", "-", "--json", stdin="\n".join(map(json.dumps, deals)))
    assert spoilt.exit_code == 1
    assert [json.loads(line)["verified"] for line in spoilt.stdout.splitlines()] == [
        True,
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([42], "Give the moves"),
        ([42, ""], "found no moves"),
        ([42, "AH-F jump"], "move 2: 'jump' is not a move"),
        ([42, "absent.txt"], "cannot read 'absent.txt'"),
        (["1-2", "draw"], "expected one deal"),
        (["-", "-"], "cannot both come from standard input"),
    ],
)
def test_bad_input_is_not_a_failed_verify(klondike, arguments, message):
    result = klondike("verify", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_long_line_is_refused_for_its_length(klondike):
    result = klondike("verify", "-", stdin="a " * 600_000)
    assert result.exit_code == 2
    assert "line 1: longer than the limit of 1,000,000 characters" in result.stderr


def test_klondike_solvers_moves_are_replayed(klondike):
    assert json.loads(klondike("verify", 42, "1H 5H F5 DR1 W1", "--json").stdout)["length"] == 4


@pytest.fixture
def proof(klondike, tmp_path):
    assert klondike("solve", 1510, "--proof", tmp_path / "proof.txt").exit_code == 0
    return tmp_path / "proof.txt"


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
def test_a_proof_verifies(klondike, proof, encoding):
    proof.write_text(proof.read_text(), encoding, newline="\r\n")
    result = klondike("verify", 1510, proof)
    assert result.exit_code == 0
    assert "Verified: this game cannot be won, by a proof of" in result.stdout


def test_a_proof_verifies_from_standard_input_as_json(klondike, proof):
    result = klondike("verify", 1510, "-", "--json", "--passes", 2, stdin=proof.read_text())
    found = json.loads(result.stdout)
    assert (result.exit_code, found["verified"], found["error"]) == (0, True, None)
    assert (found["lemmas"], found["passes"]) == (proof.read_text().count("lemma "), 2)


@pytest.mark.parametrize(
    ("arguments", "spoil", "message"),
    [
        ([42], bytes, "for another deal"),
        ([1510, "--draw", 1], bytes, "for other rules (draw 3, unlimited passes)"),
        ([1510], lambda content: content[:-4], "cut short"),
        ([1510], lambda content: content[5:], "line 1: expected 'klondike proof:'"),
        ([1510], lambda content: content.replace(b"; from", b" # from"), "does not follow"),
        ([1510], lambda content: content + bytes(9), "not a text file"),
        ([1510], lambda content: content + b" " * 2**25, "limit of 32 MB"),
    ],
)
def test_a_proof_that_does_not_hold_has_status_1(klondike, proof, arguments, spoil, message):
    proof.write_bytes(spoil(proof.read_bytes()))
    result = klondike("verify", *arguments, proof)
    assert result.exit_code == 1
    assert "The proof is rejected: " in result.stdout
    assert message in result.stdout


def test_a_proof_needs_its_deal(klondike, proof):
    result = klondike("verify", proof)
    assert (result.exit_code, "Give the deal before its proof" in result.stderr) == (2, True)
