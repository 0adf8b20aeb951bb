"""Proofs of a loss that `solver/proof_checker.py` can check. See docs/how-it-works/proof-rules.md.

    facts.py      what a lemma says, and what the rules make of it
    inference.py  whether a lemma follows from others, and from which
    derive.py     the search for the lemmas that a proof needs
    writing.py    a proof as text
    losses.py     the ways in: `prove_loss`, and `certify` for a study
    checking.py   `verify_proof`, which holds a proof to a deal and its rules

Nothing here has to be trusted: no proof is handed out before the checker has accepted it.
"""
