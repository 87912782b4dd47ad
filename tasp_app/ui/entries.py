"""The entries of menus."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QToolButton

from tasp_app.ui import theme
from tasp_app.ui.widgets import tool


def entry(menu: QMenu, text: str, slot: Callable[..., object], keys: str = "", symbol: str = "") -> QAction:
    """Its keys work from floating panels too, and do not repeat."""
    action = menu.addAction(text)
    action.triggered.connect(lambda: slot(action.isChecked()) if action.isCheckable() else slot())
    action.setShortcut(keys)
    action.setAutoRepeat(False)
    if symbol:
        theme.set_icon(action, symbol)
    return action


def switch(menu: QMenu, text: str, slot: Callable[[bool], object], on: bool = False) -> QAction:
    action = entry(menu, text, slot)
    action.setCheckable(True)
    action.setChecked(on)
    return action


def menu_button(symbol: str, text: str, hint: str) -> tuple[QToolButton, QMenu]:
    made = tool(symbol, hint, lambda: None)
    made.setText(text)
    made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setMenu(menu := QMenu(made))
    return made, menu
