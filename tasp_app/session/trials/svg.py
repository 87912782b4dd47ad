"""Just enough SVG for a chart."""

from xml.etree import ElementTree

INK, MUTED, GRID, BLUE, PALE_BLUE, RED = "#1f2933", "#616e7c", "#dde1e6", "#1f6fb5", "#9cc7ec", "#c0392b"


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


class Canvas:
    """Black on white, in pixels from the top left."""

    def __init__(self, width: int, height: int) -> None:
        size = {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
        font = {"font-family": "Helvetica, Arial, sans-serif", "font-size": "13"}
        self._root = ElementTree.Element("svg", {"xmlns": "http://www.w3.org/2000/svg", **size, **font})
        self.box(0, 0, width, height, "white")

    def box(self, x: float, y: float, width: float, height: float, fill: str) -> None:
        self._add("rect", {"x": x, "y": y, "width": width, "height": height, "fill": fill})

    def line(self, points: list[tuple[float, float]], stroke: str = INK, width: float = 1) -> None:
        listed = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        self._add("polyline", {"points": listed, "stroke": stroke, "stroke-width": width, "fill": "none"})

    def text(self, x: float, y: float, text: str, anchor: str = "start", fill: str = INK) -> None:
        """`y` is the middle of the line."""
        self._add("text", {"x": x, "y": y + 4.5, "text-anchor": anchor, "fill": fill}).text = printable(text)

    def __str__(self) -> str:
        ElementTree.indent(self._root)
        return ElementTree.tostring(self._root, encoding="unicode") + "\n"

    def _add(self, tag: str, values: dict[str, float | str]) -> ElementTree.Element:
        texts = {name: value if isinstance(value, str) else f"{round(value, 1):g}" for name, value in values.items()}
        return ElementTree.SubElement(self._root, tag, texts)
