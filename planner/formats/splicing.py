"""Changes to parts of a text, each placed by where it is in the original."""


class Splicer:
    """Parts must not overlap. Insertions at one place keep their order."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.newline = "\r\n" if "\r\n" in text else "\n"
        self._changes: list[tuple[int, int, str]] = []

    def replace(self, start: int, end: int, new: str) -> None:
        self._changes.append((start, end, new))

    def result(self) -> str:
        pieces, position = [], 0
        for start, end, new in sorted(self._changes, key=lambda change: change[:2]):
            pieces += [self.text[position:start], new]
            position = end
        return "".join([*pieces, self.text[position:]])
