"""What a kernel may take and return, and what happens when it is given something else."""

import os
import threading
from typing import Annotated, NamedTuple

import numpy as np
import pytest
from numpy.typing import NDArray

from solver.jit import Record, Rows, Words, inline, kernel
from solver.jit.digest import code_digest
from solver.jit.intrinsics import nanoseconds

pytestmark = pytest.mark.skipif(
    os.environ.get("NUMBA_DISABLE_JIT", "0") != "0", reason="plain Python checks no arguments"
)
LARGE = np.arange(200_000)


class Point(Record):
    x: int


class Path(Record):
    length: int
    last: Point
    points: Annotated[list[Point], 3]
    steps: Annotated[Words, 2]


class Work(NamedTuple):
    path: Path
    grid: Rows[Rows[Annotated[NDArray[np.int8], 4]]]
    scale: float
    note: str | None


@kernel
def mixed(work: Work, words: Words, number: int, flag: bool) -> tuple[int, float, bool]:
    work.path.last.x = work.path.points[2].x + work.path.steps[1]
    work.path.length = len(words)
    return work.grid[1, 2, 3] + number, work.scale * 2, not flag


@kernel
def x_of(point: Point) -> int:
    return point.x


@kernel
def twice_x(point: Point) -> int:
    return 2 * x_of(point)


def work(**changes):
    grid = np.arange(24, dtype=np.int8).reshape(2, 3, 4)
    return Work(Path.zeros(), grid, 1.25, "for Python")._replace(**changes)


def words(count=3, **flags):
    array = np.zeros(count, np.int64)
    array.setflags(**flags)
    return array


def test_every_kind_of_argument_and_result():
    given = work()
    given.path.points[2].x, given.path.steps[1] = 5, 7
    assert mixed(given, words(9)[2:], np.int16(-100), np.False_) == (-77, 2.5, True)
    assert (given.path.last.x, given.path.length) == (12, 7)
    assert mixed(given, words(0), -(2**63), True) == (23 - 2**63, 2.5, False)
    assert (x_of(given.path.last), twice_x(given.path.points[2])) == (12, 10)


WRONG = {
    "too few": ((work(), words(), 1), r"expected \(work, words, number, flag\)"),
    "too many": ((work(), words(), 1, True, 1), r"expected \(work, words, number, flag\)"),
    "a plain tuple": ((tuple(work()), words(), 1, True), "work: expected"),
    "another record": ((work(path=Point.zeros()), words(), 1, True), "path: expected a Path"),
    "short rows": ((work(grid=np.zeros((2, 3, 3), np.int8)), words(), 1, True), "grid: .*any, 4"),
    "text": ((work(scale="1"), words(), 1, True), "scale: expected a float"),
    "a list": ((work(), [0], 1, True), "words: .*not list"),
    "none": ((work(), None, 1, True), "words: .*not NoneType"),
    "narrow": ((work(), np.zeros(3, np.int32), 1, True), "words: .*of int32"),
    "swapped bytes": ((work(), np.zeros(3, ">i8"), 1, True), "words: .*of >i8"),
    "rows": ((work(), words(4).reshape(2, 2), 1, True), r"words: .*\(2, 2\)"),
    "scattered": ((work(), words(4)[::2], 1, True), "words: .*scattered"),
    "read-only": ((work(), words(write=False), 1, True), "words: .*read-only"),
    "a fraction": ((work(), words(), 1.5, True), "number: .*float"),
    "too large": ((work(), words(), 2**63, True), "too big"),
    "no flag": ((work(), words(), 1, None), "flag: "),
}


@pytest.mark.parametrize(("arguments", "message"), WRONG.values(), ids=WRONG)
def test_a_wrong_argument_is_a_type_error_that_names_it(arguments, message):
    with pytest.raises(TypeError, match=f"^mixed.*{message}"):
        mixed(*arguments)


def test_a_kernel_that_could_not_run_without_numba_is_refused():
    def unannotated(number) -> int:
        return number

    def returns_array(array: Words) -> Words:
        return array

    def reads_by_address(place: int) -> int:
        return LARGE[place]

    def prints(number: int) -> None:
        print(number)

    for function, message in [
        (unannotated, "no annotation for number"),
        (returns_array, "only return numbers"),
        (reads_by_address, "pass it in"),
        (prints, "cannot run without Numba"),
    ]:
        with pytest.raises(TypeError, match=message):
            kernel(function)(1)


def test_an_exception_in_a_kernel_is_not_lost():
    @kernel
    def positive(number: int) -> int:
        if number <= 0:
            raise ValueError
        return number

    assert positive(3) == 3
    with pytest.raises(RuntimeError, match="positive raised"):
        positive(0)


def test_python_runs_while_a_kernel_does():
    @kernel
    def wait(flags: Words) -> bool:
        flags[0], end = 1, nanoseconds() + 60 * 10**9
        while not flags[1] and nanoseconds() < end:
            pass
        return flags[1] != 0

    flags, answers = words(2), []
    thread = threading.Thread(target=lambda: answers.append(wait(flags)))
    thread.start()
    while thread.is_alive() and not flags[0]:
        thread.join(0.001)
    flags[1] = 1
    thread.join()
    assert answers == [True]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (1, 1.0),
        (1, True),
        ((1, 2), (2, 1)),
        (np.zeros(2000), np.eye(1, 2000, 1000)[0]),
        (np.zeros(8, np.int8), np.zeros(1, np.int64)),
        (
            NamedTuple("Pair", [("a", int), ("b", int)]),
            NamedTuple("Pair", [("b", int), ("a", int)]),
        ),
        (inline(lambda: 1), inline(lambda: 2)),
    ],
)
def test_the_digest_tells_apart_all_that_is_compiled_in(one, other):
    def using(value):
        return code_digest(lambda: value)

    assert using(one) == using(one) != using(other)


def test_a_helper_that_changed_in_this_process_is_not_compiled_from_memory():
    from solver.jit.compiler import njit

    helper = inline(lambda: 1)
    assert njit(lambda: helper())() == 1
    helper.__code__ = (lambda: 2).__code__
    with pytest.raises(RuntimeError, match="has changed since it was compiled"):
        njit(lambda: helper())
