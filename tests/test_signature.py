"""The nodes of fixed searches. A change that should leave the search alone leaves them alone."""

from benchmarks.speed import signature


def test_the_signature_of_the_prover():
    assert signature() == 620457
