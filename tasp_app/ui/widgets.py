"""Small widgets that several panels use. Every one shows its text as plain text."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import (
    QCoreApplication,
    QElapsedTimer,
    QEvent,
    QObject,
    QPointF,
    QRectF,
    QSignalBlocker,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QComboBox,
    QDoubleSpinBox,
    QHeaderView,
    QLabel,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from tasp_app.ui import theme

Slot = Callable[[], object]
Made = TypeVar("Made", bound=QObject)


def styled(made: Made, **properties: object) -> Made:
    """With these of Qt's properties set."""
    for name, value in properties.items():
        made.setProperty(name, value)
    return made


def set_tone(widget: QWidget, tone: str) -> None:
    if (widget.property("tone") or "") != tone:
        widget.setProperty("tone", tone)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        QCoreApplication.sendEvent(widget, QEvent(QEvent.Type.StyleChange))


class Label(QLabel):
    def __init__(self, text: str = "", tone: str = "", style: str = "", wrap: bool = False) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
        styled(self, objectName=style, tone=tone)
        if wrap:
            self.setMinimumWidth(40)

    def say(self, text: str, tone: str | None = None) -> None:
        """With nothing to say, it takes no room."""
        self.setText(text)
        self.setVisible(bool(text))
        if tone is not None:
            set_tone(self, tone)


class Line(Label):
    """One line that is cut short rather than push its neighbours aside."""

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
            painter.drawText(self.rect(), self.alignment(), text)


def heading(text: str) -> Label:
    return Label(text.upper(), "muted", "heading")


def button(text: str, slot: Slot, symbol: str = "", hint: str = "", tone: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setProperty("tone", tone)
    _finish(made, slot, symbol, hint)
    return made


def tool(symbol: str, hint: str, slot: Slot) -> QToolButton:
    made = styled(QToolButton(), iconSize=QSize(18, 18), accessibleName=hint)
    _finish(made, slot, symbol, hint)
    return made


def _finish(made: QAbstractButton, slot: Slot, symbol: str, hint: str) -> None:
    made.setToolTip(theme.tip(hint))
    made.clicked.connect(lambda: slot())
    if symbol:
        theme.set_icon(made, symbol)


class Deliberate(QPushButton):
    """A button whose click can set a robot moving, and so must be meant for what it now stands for.

    It takes no focus, so neither Space nor Return reaches it. It ignores the second half of a double click, and is
    deaf for a moment after its subject changes.
    """

    confirmed = Signal(int)
    DEAF_MS = 400

    def __init__(self, text: str, hint: str = "") -> None:
        super().__init__(text)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setToolTip(theme.tip(hint))
        self._subject: int | None = None
        self._since = QElapsedTimer()
        self.clicked.connect(self.confirm)

    @property
    def armed(self) -> bool:
        return self._subject is not None and self.isVisible() and self._since.elapsed() >= self.DEAF_MS

    def stand_for(self, subject: int | None) -> None:
        """The id of an offer or a question. With none, the button is hidden."""
        if subject != self._subject:
            self._subject = subject
            self._since.start()
            self.setDown(False)
        self.setVisible(subject is not None)

    def confirm(self) -> None:
        if self.armed and self.isEnabled():
            self._since.start()
            self.confirmed.emit(self._subject)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.armed:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isDown():
            super().mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        pass


class Choice(QComboBox):
    """`activated` is emitted only for what the user does."""

    def __init__(self, options: Iterable[str] = (), hint: str = "") -> None:
        super().__init__()
        styled(self, toolTip=theme.tip(hint), accessibleName=hint, minimumContentsLength=4)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._options: list[str] = []
        self.offer(options)

    def offer(self, options: Iterable[str], chosen: str | None = None) -> None:
        """The choice is kept if it is still there."""
        options, chosen = list(options), chosen or self.currentText()
        with QSignalBlocker(self):
            if options != self._options:
                self._options = options
                self.clear()
                self.addItems(options)
            if chosen in options:
                self.setCurrentIndex(options.index(chosen))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            theme.icon("chevron-down").paint(painter, self.width() - 20, (self.height() - 16) // 2, 16, 16)


class Number(QDoubleSpinBox):
    """`valueChanged` is emitted when the user has finished typing, and never by `show_value`."""

    def __init__(self, low: float, high: float, decimals: int, suffix: str = "", value: float = 0.0) -> None:
        super().__init__(decimals=decimals, minimum=low, maximum=high, suffix=suffix)
        self.setKeyboardTracking(False)
        self.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.setSingleStep(0.01 if decimals >= 2 else 1)
        self.setValue(value)
        self.setMinimumWidth(56)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(72, super().sizeHint().height())

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling a panel must not edit the belief."""
        event.ignore()

    def show_value(self, value: float, maximum: float | None = None) -> None:
        """What is being typed stays, unless the value has changed."""
        with QSignalBlocker(self):
            if maximum is not None and round(maximum, self.decimals()) != self.maximum():
                self.setMaximum(maximum)
            if round(value, self.decimals()) != self.value():
                self.setValue(round(value, self.decimals()) + 0.0)


class Scrubber(QAbstractSlider):
    """A place in time, which goes straight to wherever it is clicked. A subclass draws more on the groove."""

    INSET = 6

    def __init__(self) -> None:
        super().__init__(orientation=Qt.Orientation.Horizontal, maximum=10_000, singleStep=100, pageStep=1000)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMinimumSize(80, 30)

    @property
    def fraction(self) -> float:
        return self.value() / self.maximum()

    def show_fraction(self, fraction: float) -> None:
        self.setValue(round(fraction * self.maximum()))

    def place(self, fraction: float) -> float:
        return self.INSET + fraction * (self.width() - 2 * self.INSET)

    def paint_groove(self, painter: QPainter) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            middle = self.height() / 2 + 5
            painter.fillRect(QRectF(self.INSET, middle - 2, self.place(1) - self.INSET, 4), theme.colour("line"))
            self.paint_groove(painter)
            if self.isEnabled():
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(theme.colour("panel"))
                painter.setBrush(theme.colour("text"))
                painter.drawEllipse(QPointF(self.place(self.fraction), middle), 5.5, 5.5)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.show_fraction((event.position().x() - self.INSET) / (self.place(1) - self.INSET))


class Rows(QTreeWidget):
    """A list or tree that says what to do while it is empty."""

    def __init__(self, widths: Sequence[int] = (0,), empty: str = "") -> None:
        """A column of width 0 takes the room that is left."""
        super().__init__(columnCount=len(widths))
        styled(self, headerHidden=True, rootIsDecorated=False, uniformRowHeights=True)
        self.empty = empty
        self.header().setStretchLastSection(False)
        self.header().setMinimumSectionSize(16)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(48)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
            if not width:
                self.header().setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)

    def resize_to(self, count: int) -> list[Any]:
        """Exactly this many top rows. Those that are there are kept, and so is the scroll."""
        with QSignalBlocker(self):
            while self.topLevelItemCount() > count:
                self.takeTopLevelItem(self.topLevelItemCount() - 1)
        self.addTopLevelItems([QTreeWidgetItem() for _ in range(count - self.topLevelItemCount())])
        return [self.topLevelItem(i) for i in range(count)]

    def mark(self, item: QTreeWidgetItem | None) -> None:
        """Show this row as the selected one, without telling anyone."""
        with QSignalBlocker(self):
            if item is None:
                self.selectionModel().clear()
            elif item is not self.currentItem() or not item.isSelected():
                self.setCurrentItem(item)

    def on_pick(self, slot: Callable[[Any], object]) -> None:
        """Called with the row that the mouse or the keys have selected."""
        self.itemSelectionChanged.connect(lambda: self.selectedItems() and slot(self.selectedItems()[0]))

    def on_click(self, column: int, slot: Callable[[int], object]) -> None:
        """Called with the index of the top row whose cell in this column was clicked."""
        self.clicked.connect(lambda at: at.column() == column and not at.parent().isValid() and slot(at.row()))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.topLevelItemCount():
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.colour("muted"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(16, 0, -16, 0), flags, self.empty)
