"""The menu that gives the simulator each kind of fault."""

import itertools
from functools import partial

from PySide6.QtWidgets import QMenu

from tasp_app.session.session import Session
from tasp_app.ui.console import Console
from tasp_app.ui.entries import entry
from tasp_app.ui.panels.facts import MOST_ROWS
from tasp_app.ui.wording import literal_text, words


def fill_faults(menu: QMenu, console: Console) -> None:
    """From the project that is open."""
    for old in menu.findChildren(QMenu):
        old.deleteLater()
    menu.clear()
    if not (project := console.view.project):
        return

    def offer(parent: QMenu, title: str, faults: dict[str, str]) -> None:
        submenu = parent.addMenu(literal_text(title))
        submenu.setEnabled(bool(faults))
        for text, fault in faults.items():
            entry(submenu, literal_text(text), partial(console.command, Session.inject, fault))

    failing = menu.addMenu("Fail a skill once")
    for skill in project.skills:
        offer(
            failing, skill, {f"{part:.0%} of the way": f"fail={skill}@{part}" for part in (0.1, 0.25, 0.5, 0.75, 0.9)}
        )
    offer(menu, "Report success and do nothing", {skill: f"silent={skill}" for skill in project.skills})
    offer(menu, "Drop the link half way through", {skill: f"link={skill}@0.5" for skill in project.skills})
    offer(menu, "Make every policy flaky", {f"{chance:.0%} fail": f"flaky={chance}" for chance in (0, 0.1, 0.2, 0.5)})
    menu.addSeparator()
    loose = [name for name, thing in project.scene.items() if thing.movable and thing.joint is None]
    offer(menu, "Shift an object by 5 cm", {name: f"move={name}@0.05" for name in loose})
    facts = list(itertools.islice(project.facts(project.observers), MOST_ROWS))
    for value in ("true", "false"):
        offer(menu, f"Make a fact {value}, unknown to the belief", {words(fact): f"{value}={fact}" for fact in facts})
