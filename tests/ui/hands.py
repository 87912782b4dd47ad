"""A window on a real session, worked with the mouse and the keys. The screenshots and the benchmark use it too."""

import contextlib
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, QSettings, Qt, QTimer
from PySide6.QtGui import QImage, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMenu, QTabBar

from tasp_app.session.session import Session
from tasp_app.session.values import Activity
from tasp_app.ui.application import launch
from tasp_app.ui.panels.facts import switch_rect
from tasp_app.ui.widgets import Deliberate
from tasp_app.ui.wording import words

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
PATIENCE = float(os.environ.get("TASP_PATIENCE", 180))
"""Seconds. The first plan may have to wait for the kernels to compile."""


def spin(milliseconds):
    """Unlike `QTest.qWait`, this lets Python's other threads run."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def pixels(widget):
    """What is on the screen, as (rows, columns, rgb)."""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def differing(first, second):
    return int((np.abs(first - second).max(-1) > 12).sum())


def reds(image):
    red, green, blue = image.transpose(2, 0, 1)
    return int(((red > 110) & (red > 1.7 * green) & (np.abs(green - blue) < 30)).sum())


class Operator:
    def __init__(self, folder, project=None, source=None, realtime=False):
        settings = QSettings(str(folder / "console.ini"), QSettings.Format.IniFormat)
        self.window = launch(source or Session(realtime=realtime), settings, project and str(project))
        self.console, self.view = self.window.console, self.window.console.view
        self.session, self.panels = self.console.session, self.window.workspace
        self.card, self.stage, self.viewport = self.panels.card, self.panels.stage, self.panels.stage.viewport
        self.focus()

    def focus(self):
        """With no window manager, nothing else gives the window the keyboard."""
        self.window.activateWindow()
        self.until(self.window.isActiveWindow, 10)

    def close(self):
        self.window.leave()
        self.window.deleteLater()
        spin(1)

    def until(self, condition, patience=PATIENCE):
        deadline = time.monotonic() + patience
        while not (found := condition()):
            if time.monotonic() > deadline:
                log = "\n".join(line.text for line in list(self.view.log)[-12:])
                raise TimeoutError(f"Still {self.view.activity}, after:\n{log}")
            spin(10)
        return found

    def opened(self):
        self.until(lambda: self.view.project and self.view.link and self.view.link.connected and self.view.measured)
        return self.settle()

    def settle(self):
        """Until the session has taken up every call, and the panels show it."""
        if self.session:
            number = self.session.wait(lambda _: True, PATIENCE).number
            self.until(lambda: self.view.number >= number)
        spin(140)
        return self

    def picture(self):
        """The 3D view's pixels, once it is at rest."""
        self.settle()
        self.until(lambda: self.viewport.settled, 30)
        return pixels(self.viewport)

    def click(self, widget, at=None):
        self.until(lambda: widget.isVisible() and widget.isEnabled())
        if isinstance(widget, Deliberate):
            self.until(lambda: widget.armed)
        QTest.mouseClick(widget, LEFT, PLAIN, at or widget.rect().center())

    def tick(self, box):
        self.click(box, QPoint(8, box.height() // 2))

    def click_row(self, rows, item, column=0):
        rows.scrollToItem(item)
        self.click(rows.viewport(), rows.visualRect(rows.indexFromItem(item, column)).center())

    def drag(self, widget, start, end, button=LEFT):
        QTest.mousePress(widget, button, PLAIN, start)
        for fraction in (0.3, 0.6, 1.0):
            QTest.mouseMove(widget, start + (end - start) * fraction)
            spin(10)
        QTest.mouseRelease(widget, button, PLAIN, end)

    def keys(self, keys, widget=None):
        QTest.keySequence(widget or QApplication.focusWidget() or self.window, QKeySequence(keys))

    def type(self, field, text, then="Return"):
        self.click(field, QPoint(8, field.height() // 2))
        self.keys("Ctrl+A", field)
        self.keys("Del", field)
        for i, line in enumerate(text.split("\n")):
            if i:
                self.keys("Return", field)
            QTest.keyClicks(field, line)
        if then:
            self.keys(then, field)

    def choose(self, choice, text):
        self.until(lambda: choice.isVisible() and choice.findText(text) >= 0)
        while choice.currentText() != text:
            self.keys("Down" if choice.findText(text) > choice.currentIndex() else "Up", choice)

    def menu(self, *path, under=None):
        """Clicks through the menu bar, or through the menu of the button `under`."""
        menu = self.window.menuBar()
        if under:
            menu = under.menu()
            menu.popup(under.mapToGlobal(under.rect().bottomLeft()))
        for text in path:
            action = next(action for action in menu.actions() if action.text().replace("&", "").startswith(text))
            assert action.isEnabled(), text
            self.click(menu, menu.actionGeometry(action).center())
            menu = next((each for each in menu.findChildren(QMenu) if each.menuAction() is action), None)
        self.focus()

    def tab(self, panel):
        for bar in self.panels.findChildren(QTabBar):
            for i in range(bar.count() * bar.isVisible()):
                if bar.tabText(i) == panel.title:
                    self.click(bar, bar.tabRect(i).center())
        self.settle()
        return panel

    def name_file(self, path, refocus=True):
        dialog = self.until(lambda: next((d for d in self.window.findChildren(QFileDialog) if d.isVisible()), None))
        assert not dialog.isModal()
        field = dialog.findChild(QLineEdit, "fileNameEdit")
        field.setText(str(path))
        self.keys("Return", field)
        if refocus:
            self.focus()

    def fact_row(self, text):
        facts = self.tab(self.panels.facts)
        return facts.rows.topLevelItem([words(fact) for fact in facts.facts].index(text))

    def set_fact(self, text, value):
        rows, item = self.panels.facts.rows, self.fact_row(text)
        rows.scrollToItem(item)
        self.click(rows.viewport(), switch_rect(rows.visualItemRect(item), value).center())
        self.settle()

    def searched(self, act):
        """Does something that starts a search, and gives its result."""
        old = self.view.search
        act()
        self.until(lambda: self.view.search is not old and self.view.search and self.view.search.result)
        result = self.view.search.result
        self.settle()
        return result

    def plan(self):
        return self.searched(lambda: self.click(self.window.bar.plan))

    def approve(self):
        """Approves what is offered, and waits until the operator is needed again."""
        offer = self.until(lambda: self.view.offer)
        self.settle()
        self.click(self.card.approve)
        self.until(lambda: self.view.offer is not offer)
        self.settle()
        self.until(lambda: self.view.activity not in (Activity.MOVING, Activity.CHECKING) and not self.view.planning)
        self.settle()

    def run(self, until=lambda: False):
        """Approves each step while there is one."""
        self.until(lambda: self.view.offer)
        while self.view.offer and not until():
            self.approve()

    def next_skill(self):
        return self.view.offer.step.action.skill

    def where(self, point):
        """The pixel of the 3D view at which a point of the world is."""
        x, y = self.viewport.camera.project(np.array([point], float))[0][0]
        return QPoint(round(x), round(y))


@contextlib.contextmanager
def virtual_screen():
    """For a script: starts it again under Xvfb with software OpenGL, with a scratch folder for the user's files."""
    if not os.environ.get("TASP_VIRTUAL_SCREEN"):
        command = ["xvfb-run", "-a", "-s", "-screen 0 1600x1000x24", sys.executable, *sys.argv]
        settings = {"TASP_VIRTUAL_SCREEN": "1", "LIBGL_ALWAYS_SOFTWARE": "1", "QT_QPA_PLATFORM": "xcb"}
        os.execvpe(command[0], command, os.environ | settings)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_DATA_HOME=folder, XDG_CONFIG_HOME=folder)
        QApplication([])
        yield Path(folder)
