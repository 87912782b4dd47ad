"""The operator at a terminal. With nothing to read, there is no operator, and so no approval."""

import getpass
import math
import sys
import termios
from typing import Any

from planner.model.plan import Phase
from tasp_app.cli.output import say
from tasp_app.session.values import Offer, Question

YES, NO = ("y", "yes"), ("n", "no")


def present() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def sign_in(settings: dict[str, Any]) -> dict[str, Any]:
    """With a user name and a password, which are asked for if they are not there."""
    if "password" in settings:
        return settings
    return {**settings, "username": settings.get("username") or ask("User name: "), "password": getpass.getpass()}


class Terminal:
    def approve(self, offer: Offer) -> bool:
        step = offer.step
        title = "Manual" if offer.index is None else f"Step {offer.index + 1}"
        say(f"\n{title}: {step.action}, {offer.seconds:.0f} s at {offer.speed:.0%} speed")
        checked = [phase for phase in offer.phases if not (phase is Phase.POLICY and offer.black_box)]
        if checked:
            say(f"  Checked motion: {', '.join(checked)}")
        if offer.black_box:
            say("  The policy is a black box: only its nominal motion was checked.")
        if offer.facts:
            say(f"  Relies on: {', '.join(map(str, offer.facts))}")
        for caution in offer.cautions:
            say(f"  {caution}")
        return ask("Approve? [y/N] ").lower() in YES

    def answer(self, question: Question) -> bool | float | None:
        if question.travel_of is None:
            word = ask(f"{question.text} [y/n, or Enter if you cannot tell] ").lower()
            return word in YES if word in YES + NO else None
        try:
            value = float(ask(f"{question.text} [a number, or Enter if you cannot tell] "))
        except ValueError:
            return None
        return value if math.isfinite(value) else None

    def recover(self, why: str) -> bool:
        return ask("The robot holds. Sense again and replan? Nothing moves without approval. [y/N] ").lower() in YES


def ask(prompt: str) -> str:
    if present():
        termios.tcflush(sys.stdin, termios.TCIFLUSH)  # what was typed ahead does not answer a question not yet seen
    print(prompt, end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline() if sys.stdin else ""
    if not (line and present()):
        say(line.strip() if line else "(there is nobody to ask)")
    return line.strip()
