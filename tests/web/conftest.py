"""A test client, and a real server on loopback."""

import pytest

from benchmarks.serving import serving
from solver.web.app import create_app
from solver.web.capacity import Capacity
from solver.web.settings import Settings


@pytest.fixture
def capacity():
    return Capacity()


@pytest.fixture
def client(capacity):
    return create_app(Settings(), capacity).test_client()


@pytest.fixture(scope="session")
def address():
    with serving("--timeout", "60") as (address, _):
        yield address
