"""Words as names are matched, and as messages put them."""

import unicodedata


def folded(name: str) -> str:
    """A name as the model spells it: in lower case, and with an accent the same however it was typed."""
    return unicodedata.normalize("NFC", name.lower())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
