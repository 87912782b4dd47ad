"""Colours, icons and the style sheet. Greys while all is well; strong colour only for what needs the operator."""

import html
from dataclasses import asdict, dataclass
from functools import cache

import qtawesome
from PySide6.QtGui import QAction, QColor, QIcon, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication

from planner.model.shapes import Colour


@dataclass(frozen=True)
class Theme:
    name: str
    window: str
    panel: str
    raised: str
    line: str
    text: str
    muted: str
    faint: str
    accent: str
    chosen: str
    """Behind what is selected."""
    good: str
    warn: str
    warn_wash: str
    bad: str
    bad_wash: str
    sky: str
    ground: str


LIGHT = Theme(
    "Light", "#eceef1", "#ffffff", "#f4f5f7", "#d5d9df", "#1c2128", "#5c6673", "#a3abb5", "#1f66d0", "#dfeafb",
    "#1b7f46", "#9a5b00", "#fff3d9", "#c4271f", "#fde8e6", "#eef1f5", "#dde1e7",
)  # fmt: skip
DARK = Theme(
    "Dark", "#16191d", "#1f2329", "#2a2f37", "#383e48", "#e4e7eb", "#9aa4b1", "#606a77", "#62a0f7", "#253a5a",
    "#55c287", "#f0b24a", "#3a3020", "#ff7b70", "#422527", "#191c21", "#30353d",
)  # fmt: skip
THEMES = {theme.name: theme for theme in (LIGHT, DARK)}
RED, BLUE, AMBER, VIOLET = "#d02820", "#1f66d0", "#b36b00", "#7553c4"
"""Behind white text, in either theme."""

_SHEET = """
QMainWindow, QMenuBar {{ background: {window}; }}
QMainWindow::separator {{ background: {window}; width: 5px; height: 5px; }}
QMenuBar::item {{ padding: 4px 9px; }}
QMenuBar::item:selected, QMenu::item:selected {{ background: {chosen}; color: {text}; }}
QMenu {{ background: {panel}; border: 1px solid {line}; padding: 4px; }}
QMenu::item {{ padding: 5px 18px 5px 10px; }}
QMenu::item:disabled {{ color: {faint}; }}
QToolBar {{ background: {window}; border: none; padding: 0; }}
QToolTip {{ background: {panel}; color: {text}; border: 1px solid {line}; padding: 4px; }}
QDockWidget {{ font-weight: bold; }}
QDockWidget::title {{ background: {panel}; padding: 7px 10px; border-bottom: 1px solid {line}; }}
QTabBar {{ qproperty-drawBase: 0; background: {panel}; }}
QTabBar::tab {{ background: {panel}; color: {muted}; padding: 6px 7px; border-bottom: 2px solid {line}; }}
QTabBar::tab:selected {{ color: {text}; border-bottom: 2px solid {accent}; }}
Panel, QScrollArea, QScrollArea > QWidget > QWidget {{ background: {panel}; border: none; }}
QWidget#plate {{ background: {panel}; border-radius: 6px; }}
Panel#bar {{ background: {window}; }}
QTreeView, QListView, QPlainTextEdit {{ background: {panel}; border: none; outline: 0; }}
QTreeView::item, QListView::item {{ padding: 3px 2px; }}
QTreeView::item:selected, QListView::item:selected {{ background: {chosen}; color: {text}; }}
QHeaderView::section {{ background: {panel}; color: {muted}; border: none; border-bottom: 1px solid {line};
    padding: 3px 5px; }}
QSplitter::handle {{ background: {line}; }}
QLineEdit, QPlainTextEdit#field {{ background: {panel}; border: 1px solid {line}; border-radius: 4px; padding: 4px; }}
QLineEdit:focus, QPlainTextEdit#field:focus {{ border-color: {accent}; }}
QComboBox, QAbstractSpinBox {{ background: {panel}; border: 1px solid {line}; border-radius: 4px; padding: 4px 5px; }}
QComboBox {{ background: {raised}; combobox-popup: 0; }}
QComboBox:focus, QAbstractSpinBox:focus {{ border-color: {accent}; }}
QComboBox::drop-down {{ border: none; width: 16px; }}
QPushButton {{ background: {raised}; border: 1px solid {line}; border-radius: 5px; padding: 5px 10px; }}
QPushButton:hover, QPushButton:focus {{ border-color: {accent}; outline: 0; }}
QPushButton:pressed, QPushButton:checked, QToolButton:checked {{ background: {chosen}; }}
QPushButton[tone="primary"] {{ background: {blue}; border-color: {blue}; color: white; font-weight: bold; }}
QPushButton:disabled {{ background: {raised}; border-color: {line}; color: {faint}; }}
QPushButton#approve {{ font-size: 14px; padding: 9px; }}
QPushButton#stop {{ background: {red}; border: none; color: white; font-size: 16px; font-weight: bold;
    padding: 8px 26px; }}
QPushButton#stop:pressed {{ background: #8f1a14; }}
QToolButton {{ border: none; border-radius: 4px; padding: 3px; }}
QToolButton:hover {{ background: {chosen}; }}
QToolButton::menu-indicator {{ image: none; }}
QProgressBar {{ background: {line}; border: none; border-radius: 2px; max-height: 5px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 2px; }}
QSlider::groove:horizontal {{ background: {line}; height: 4px; border-radius: 2px; }}
QSlider::handle:horizontal {{ background: {accent}; width: 12px; margin: -4px 0; border-radius: 6px; }}
QSlider::handle:horizontal:disabled {{ background: {line}; }}
QScrollBar {{ background: {panel}; }}
QScrollBar:vertical {{ width: 10px; }}
QScrollBar:horizontal {{ height: 10px; }}
QScrollBar::handle {{ background: {line}; border-radius: 3px; margin: 2px; min-height: 24px; min-width: 6px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
*[tone="muted"] {{ color: {muted}; }}
*[tone="good"] {{ color: {good}; }}
*[tone="warn"] {{ color: {warn}; }}
*[tone="bad"] {{ color: {bad}; }}
*[tone="caution"] {{ background: {warn_wash}; color: {text}; border-left: 3px solid {warn}; padding: 5px; }}
*[tone="trouble"] {{ background: {bad_wash}; color: {text}; border-left: 3px solid {bad}; padding: 5px; }}
*[tone="note"] {{ background: {chosen}; color: {text}; border-left: 3px solid {accent}; padding: 5px; }}
QLabel#heading {{ font-size: 11px; font-weight: bold; }}
QLabel#title {{ font-size: 15px; font-weight: bold; }}
QLabel#hero {{ font-size: 26px; font-weight: bold; }}
QLabel#banner {{ color: white; font-weight: bold; border-radius: 4px; padding: 7px 12px; background: #566170; }}
QLabel#banner[tone="real"] {{ background: #ffc21f; color: black; }}
QLabel#banner[tone="replay"] {{ background: {violet}; }}
"""


def current() -> Theme:
    return THEMES[_application().property("theme") or LIGHT.name]


def apply(theme: Theme) -> None:
    """To every window."""
    application = _application()
    if application.property("theme") == theme.name:
        return
    if not application.property("theme"):
        application.setStyle("Fusion")
        font = application.font()
        font.setPixelSize(12)
        application.setFont(font)
    application.setProperty("theme", theme.name)
    palette, role = QPalette(QColor(theme.raised), QColor(theme.window)), QPalette.ColorRole
    for name, roles in (
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.HighlightedText)),
        (theme.panel, (role.Base,)),
        (theme.chosen, (role.Highlight,)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.accent, (role.Accent,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(name))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.faint))
    application.setPalette(palette)
    application.setStyleSheet(_SHEET.format(**asdict(theme), red=RED, blue=BLUE, violet=VIOLET))
    for window in application.topLevelWidgets():
        targets: list[QAction | QAbstractButton] = [
            *window.findChildren(QAction),
            *window.findChildren(QAbstractButton),
        ]
        for target in targets:
            if target.property("symbol"):
                set_icon(target, target.property("symbol"))


def icon(symbol: str, tone: str = "muted") -> QIcon:
    """From Material Design Icons. `tone` is one of the theme's colours, or white."""
    return _icon(symbol, getattr(current(), tone, tone), current().faint)


def set_icon(target: QAction | QAbstractButton, symbol: str) -> None:
    """The icon follows the theme from now on."""
    target.setProperty("symbol", symbol)
    target.setIcon(icon(symbol, "white" if target.property("tone") in ("primary", "stop") else "muted"))


def colour(tone: str) -> QColor:
    return QColor(getattr(current(), tone, tone))


def rgba(tone: str, opacity: float = 1.0) -> Colour:
    found = colour(tone)
    return found.redF(), found.greenF(), found.blueF(), opacity


def tip(text: str) -> str:
    """A tooltip that shows this text as it is, even if it looks like markup."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


@cache
def _icon(symbol: str, normal: str, disabled: str) -> QIcon:
    """As pixmaps, since an icon that paints itself from its font calls back into Python for each row of a tree."""
    drawn, out = qtawesome.icon(f"mdi6.{symbol}", color=normal, color_disabled=disabled), QIcon()
    for mode in (QIcon.Mode.Normal, QIcon.Mode.Disabled, QIcon.Mode.Selected):
        for side in (16, 32, 64):
            out.addPixmap(drawn.pixmap(side, side, mode), mode)
    return out


def _application() -> QApplication:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    return application
