"""The three ways in which the session's work ends early. Each carries a sentence for the operator."""

from tasp_app.session.values import Cause, Outcome


class Refused(Exception):
    """A call that cannot be taken now. Nothing has changed."""


class Void(Exception):
    """Something that an offer or an approval relied on has changed."""


class Setback(Exception):
    """The plan cannot go on. With a `cause` the robot is latched, and without one it holds."""

    def __init__(self, why: str, outcome: Outcome = Outcome.REFUSED, cause: Cause | None = None) -> None:
        super().__init__(why)
        self.outcome, self.cause = outcome, cause
