"""Load a kernel's object file on Linux for x86-64, where it needs only addresses filled in.

llvmlite can load it on any machine, but importing LLVM takes more memory than all the rest of a
short run. So llvmlite is left with the other machines, and with any file that this cannot load.
"""

import ctypes
import mmap
import os
import struct
import sys
from contextlib import suppress
from functools import cache
from itertools import takewhile
from typing import NamedTuple

_SECTION, _SYMBOL, _RELOCATION = map(struct.Struct, ("<4xIQ8xQQ4xIQ8x", "<I2xHQ8x", "<QIIq"))
_DATA, _STRINGS, _SYMBOLS, _RELOCATIONS, _UNWINDING = 1, 3, 2, 4, 0x70000001  # Kinds of section.
_WRITABLE, _IN_MEMORY = 1, 2  # Its flags.
_ABSOLUTE_64 = 1  # The one kind of relocation in LLVM's large code model.
_ABOUT_PROCESSOR = ("vendor_id", "cpu family", "model", "flags")
_images: list[mmap.mmap] = []  # The code lives as long as its memory.


class _Section(NamedTuple):
    kind: int
    flags: int
    start: int
    size: int
    applies_to: int
    alignment: int


@cache
def processor() -> str | None:
    """What Linux says of this processor, or `None` if it is not one that `load` serves."""
    if sys.platform == "linux" and os.uname().machine == "x86_64" and sys.maxsize > 2**32:
        with suppress(OSError), open("/proc/cpuinfo") as lines:
            first = takewhile(str.strip, lines)
            return "".join(line for line in first if line.startswith(_ABOUT_PROCESSOR)) or None
    return None


def load(code: bytes) -> int | None:
    """The address of the function `entry`, or `None` if the file needs more than this can do."""
    (table,), (count,) = struct.unpack_from("<Q", code, 40), struct.unpack_from("<H", code, 60)
    sections = [_Section(*_SECTION.unpack_from(code, table + 64 * i)) for i in range(count)]
    contents = [code[section.start : section.start + section.size] for section in sections]

    places, size = {}, 0  # Where each section goes in the image.
    for index, section in enumerate(sections):
        if section.flags & _IN_MEMORY and section.kind != _UNWINDING:
            if section.kind != _DATA or section.flags & _WRITABLE:
                return None
            places[index] = size + -size % max(section.alignment, 1)
            size = places[index] + section.size
    image = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    base = ctypes.addressof(ctypes.c_char.from_buffer(image))
    for index, place in places.items():
        image[place : place + sections[index].size] = contents[index]

    kinds, process = [section.kind for section in sections], ctypes.CDLL(None)
    strings, names, addresses = contents[kinds.index(_STRINGS)], [], []
    for start, home, offset in _SYMBOL.iter_unpack(contents[kinds.index(_SYMBOLS)]):
        names.append(name := strings[start : strings.index(0, start)].decode())
        outside = getattr(process, name, None) if name and not home else None  # Such as `memset`.
        found = base + places[home] + offset if home in places else outside
        addresses.append(ctypes.cast(found or 0, ctypes.c_void_p).value)

    for section, content in zip(sections, contents, strict=True):
        if section.kind == _RELOCATIONS and section.applies_to in places:
            for offset, kind, symbol, addend in _RELOCATION.iter_unpack(content):
                if kind != _ABSOLUTE_64 or (address := addresses[symbol]) is None:
                    return None
                struct.pack_into("<Q", image, places[section.applies_to] + offset, address + addend)

    runnable = mmap.PROT_READ | mmap.PROT_EXEC
    if process.mprotect(ctypes.c_void_p(base), ctypes.c_size_t(size), runnable):
        return None
    _images.append(image)
    return addresses[names.index("entry")]
