"""Names that users gave their files, deals and strategies, made safe to show."""

import re

# Control characters but for the line feed, those that reorder text, what XML forbids, and the
# surrogates that stand for a file name's stray bytes.
_UNSAFE = re.compile(
    r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """The text, with an escape for each character that a terminal or a picture cannot show."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)
