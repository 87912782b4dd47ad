"""Events as the lines of a log."""

from tasp_app.session import events as e
from tasp_app.session.values import WENT_WELL, Activity, Change, Severity


def narrate(body: e.Body) -> e.Logged | None:
    """The line that tells of an event, if it is worth one."""
    match body:
        case e.Logged():
            return body
        case e.Opened(project):
            return e.Logged(f"Opened {project.name}")
        case e.OpenFailed(_, diagnostics):
            return e.Logged("\n".join(map(str, diagnostics)), Severity.ERROR)
        case e.TrustChanged(untrusted) if untrusted:
            return e.Logged(f"This project runs code once it is trusted: {', '.join(untrusted)}", Severity.WARNING)
        case e.BeliefChanged(why=text) | e.Busy(text) if text:
            return e.Logged(text)
        case e.SearchPaused(why) if why:
            return e.Logged(f"Search paused: {why}")
        case e.SearchEnded(result):
            return e.Logged(result.explanation, Severity.WARNING if result.plan is None else Severity.INFO)
        case e.Refitted():
            return e.Logged("Fitted the motions to the measured state")
        case e.PlanChanged(_, changes) if any(change in (Change.ADDED, Change.REMOVED) for change, _ in changes):
            differences = (
                f"{action} {change}" for change, action in changes if change in (Change.ADDED, Change.REMOVED)
            )
            return e.Logged(f"The plan changed: {', '.join(differences)}")
        case e.Replanned(why):
            return e.Logged(f"Replanning: {why}")
        case e.PlanFlawed(flaw) if flaw:
            return e.Logged(flaw, Severity.WARNING)
        case e.AttemptChanged(_, attempt) if attempt.outcome in WENT_WELL:
            return e.Logged(f"{attempt.action} {attempt.outcome.replace('_', ' ')}")
        case e.Approved(offer, standing):
            return e.Logged(f"Offer {offer} {'is covered by the last approval' if standing else 'approved'}")
        case e.Voided(offer, reason):
            return e.Logged(f"Offer {offer} is void: {reason}")
        case e.Asked(question):
            return e.Logged(question.text)
        case e.Commanded(_, action, phase):
            return e.Logged(f"{action}: {phase}")
        case e.ActivityChanged(activity, why, _, alarm) if why:
            trouble = activity in (Activity.HOLDING, Activity.STOPPING, Activity.STOPPED)
            severity = Severity.ERROR if alarm else Severity.WARNING if trouble else Severity.INFO
            return e.Logged(f"{activity.capitalize()}: {why}", severity)
        case e.Demonstrating(on):
            return e.Logged(f"A demonstration {'begins' if on else 'ends'}")
        case e.PauseChanged(paused):
            return e.Logged("Paused" if paused else "Resumed")
        case e.LinkChanged(link):
            failed = "".join(f"; {check.name}: {check.detail}" for check in link.preflight if check.passed is False)
            text = f"{'Connected to' if link.connected else 'No connection to' if failed else 'Disconnected from'} "
            text += f"{link.driver}{failed}"
            return e.Logged(text, Severity.WARNING if failed else Severity.INFO)
        case e.RecordingChanged(path, problem):
            return e.Logged(problem, Severity.ERROR) if problem else e.Logged(f"Recording to {path}")
    return None
