"""What a kernel takes and returns, read from its annotations, and how that is passed.

Every compiled kernel is a C function `int32 entry(int64 *words)`, which returns 0 unless the kernel
raised. The words are the arguments in order, and the results overwrite the first of them:

| Annotation            | Words                                 |
|-----------------------|---------------------------------------|
| `int`, `bool`         | Its value                             |
| `float`               | Its bits                              |
| An array              | Its address, then each of its lengths |
| A `Record`            | Its address                           |
| A tuple, named or not | Those of its fields                   |
| `None`, `X or None`   | No words: the kernel sees `None`      |
"""

import struct
from collections.abc import Callable, Iterator
from ctypes import c_size_t, sizeof
from functools import cache
from operator import index, itemgetter
from types import NoneType
from typing import Annotated, Any, NamedTuple, Self, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.int64]
_Row = TypeVar("_Row")
Rows = Annotated[_Row, "rows"]  # `Rows[Words]` has one more dimension than `Words`.

# Where NumPy's C structures keep the address of an array's data, and of a record's. Reading it
# there is several times faster than `array.ctypes.data`.
_ARRAY_DATA = object.__basicsize__
_RECORD_DATA = object.__basicsize__ + sizeof(c_size_t)
_pointer_at = c_size_t.from_address
_dtype_of = vars(np.void)["dtype"].__get__  # A field may hide the attribute.


class Record:
    """A mutable structure for kernels: a NumPy record, described by a class of annotations.

    A field is an `int`, a `Record`, or an array of a fixed length: `Annotated[Words, length]`, or
    `Annotated[list[SomeRecord], length]`.
    """

    @classmethod
    def zeros(cls) -> Self:
        record: Self = np.zeros(1, cls.dtype())[0]
        return record

    @classmethod
    @cache
    def dtype(cls) -> np.dtype[np.void]:
        fields = [
            (name, getattr(layout, "dtype", np.int64), getattr(layout, "lengths", ()))
            for name, layout in _layouts(cls).items()
        ]
        # `np.record` also has fields as attributes, but finds them several times more slowly.
        scalar = type(cls.__name__, (np.void,), {name: _attribute(name) for name, _, _ in fields})
        return np.dtype((scalar, np.dtype(fields, align=True)))


def _attribute(field: str) -> property:
    return property(itemgetter(field), lambda record, value: record.__setitem__(field, value))


class Scalar(NamedTuple):
    kind: type  # `int`, `bool`, `float` or `NoneType`.

    def write(self, value: Any, words: list[int]) -> None:
        if self.kind is int:
            words.append(index(value))
        elif self.kind is bool:
            words.append(1 if (value if isinstance(value, np.bool_) else index(value)) else 0)
        elif self.kind is float:
            if not isinstance(value, float | int | np.floating | np.integer):
                raise TypeError(f"expected a float, not {_describe(value)}")
            words += struct.unpack("q", struct.pack("d", value))

    def read(self, words: Iterator[int]) -> Any:
        if self.kind is float:
            return struct.unpack("d", struct.pack("q", next(words)))[0]
        return None if self.kind is NoneType else self.kind(next(words))


class Array(NamedTuple):
    dtype: np.dtype[Any]
    ndim: int
    lengths: tuple[int, ...]  # Of the last dimensions, as far as they are fixed.

    def write(self, value: Any, words: list[int]) -> None:
        dtype, ndim, lengths = self
        if not (
            isinstance(value, np.ndarray)
            and value.dtype == dtype
            and len(shape := value.shape) == ndim
            and (not lengths or shape[-len(lengths) :] == lengths)
            and value.flags.carray
        ):
            wanted = ", ".join(["any"] * (ndim - len(lengths)) + [*map(str, lengths)])
            raise TypeError(
                f"expected a contiguous, writable array of {dtype} with shape ({wanted}), "
                f"not {_describe(value)}"
            )
        words.append(_pointer_at(id(value) + _ARRAY_DATA).value)
        words += shape


class Struct(NamedTuple):
    dtype: np.dtype[np.void]
    name: str

    def write(self, value: Any, words: list[int]) -> None:
        if not (isinstance(value, np.void) and _dtype_of(value) == self.dtype):
            raise TypeError(f"expected a {self.name}, not {_describe(value)}")
        words.append(_pointer_at(id(value) + _RECORD_DATA).value)


class Group(NamedTuple):
    kind: type  # `tuple`, or a `NamedTuple`.
    names: tuple[str, ...]
    parts: tuple[Any, ...]

    def write(self, value: Any, words: list[int]) -> None:
        if not isinstance(value, self.kind) or len(value) != len(self.parts):  # type: ignore[arg-type]
            raise TypeError(f"expected ({', '.join(self.names)}), not {_describe(value)}")
        place = 0
        try:
            for part in self.parts:
                part.write(value[place], words)  # type: ignore[index]
                place += 1
        except TypeError as error:
            raise TypeError(f"{self.names[place]}: {error}") from None

    def read(self, words: Iterator[int]) -> Any:
        values = [part.read(words) for part in self.parts]
        return tuple(values) if self.kind is tuple else self.kind(*values)


Layout = Scalar | Array | Struct | Group


class Signature(NamedTuple):
    arguments: Group
    result: Scalar | Group


def signature_of(function: Callable[..., Any]) -> Signature:
    layouts, code = _layouts(function), getattr(function, "py_func", function).__code__
    names = code.co_varnames[: code.co_argcount]
    if missing := [name for name in (*names, "return") if name not in layouts]:
        raise TypeError(f"the kernel {function.__name__} has no annotation for {missing[0]}")
    result = layouts["return"]
    if not isinstance(result, Scalar | Group) or not all(
        isinstance(part, Scalar) for part in getattr(result, "parts", ())
    ):
        raise TypeError(f"the kernel {function.__name__} may only return numbers")
    return Signature(Group(tuple, names, tuple(layouts[name] for name in names)), result)


def _layouts(owner: Any) -> dict[str, Layout]:
    hints = get_type_hints(owner, include_extras=True)
    return {name: _layout(hint) for name, hint in hints.items()}


def _layout(hint: Any) -> Layout:
    hint, *notes = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    origin, arguments = get_origin(hint), get_args(hint)
    if hint in (int, bool, float, NoneType):
        return Scalar(hint)
    if NoneType in arguments:
        return Scalar(NoneType)
    if origin is tuple:
        return Group(tuple, tuple(map(str, range(len(arguments)))), tuple(map(_layout, arguments)))
    if origin in (np.ndarray, NDArray, list):  # What `NDArray` stands for depends on NumPy.
        element = get_args(arguments[1])[0] if origin is np.ndarray else arguments[0]
        element = element.dtype() if issubclass(element, Record) else element
        dtype = next((note for note in notes if isinstance(note, np.dtype)), np.dtype(element))
        lengths = tuple(note for note in notes if isinstance(note, int))
        rows = sum(isinstance(note, str) for note in notes)
        if dtype.itemsize:
            return Array(dtype, rows + max(len(lengths), 1), lengths)
    elif isinstance(hint, type) and issubclass(hint, Record):
        return Struct(hint.dtype(), hint.__name__)
    elif hasattr(hint, "_fields"):
        fields = _layouts(hint)
        return Group(hint, tuple(fields), tuple(fields.values()))
    raise TypeError(f"a kernel cannot take {hint}")


def _describe(value: object) -> str:
    if isinstance(value, np.ndarray):
        kind = "an" if value.flags.carray else "a scattered or read-only"
        return f"{kind} array of {value.dtype} with shape {value.shape}"
    return type(value).__name__
