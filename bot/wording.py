"""Sentences about requests and runs, as mrkdwn. Pure."""

from collections.abc import Set

from signoff.bot.markup import escape, mention, mentions, moment
from signoff.store.records import Run
from signoff.workflow.approvals import Verdict
from signoff.workflow.policy import Refusal
from signoff.workflow.runs import Change
from signoff.workflow.views import RequestView

NOT_CONFIRMED = (
    "Signoff could not confirm that, so do not count on it. "
    "Try again in a moment: nothing is ever counted twice."
)

BARRED = {
    Refusal.UNVERIFIED: "Slack could not confirm who you are, so nothing was done. Try again.",
    Refusal.OUTSIDER: "Only members of this workspace can do that, and you are from another.",
    Refusal.GUEST: "Only full members of this workspace can do that, and you are a guest.",
    Refusal.BOT: "Only people can do that, and this account is a bot.",
    Refusal.DEACTIVATED: "This account is deactivated, so it cannot do that.",
}


def verdict(result: Verdict, voter_id: str, eligible: Set[str]) -> str:
    """What someone who voted is told, in private."""
    view = result.view
    if result.refusal in BARRED:
        return BARRED[result.refusal]
    if view is None:
        return "Signoff has no record of this request, so nothing was done."
    run_id = escape(view.run.id)
    match result.refusal:
        case Refusal.OWN_REQUEST:
            return f"You asked for {run_id}, so someone else has to decide it: {_any(eligible)}."
        case Refusal.NOT_AN_APPROVER if not eligible:
            named = escape(", ".join(view.rule.approvers))
            return f"{run_id} is for {named}, which is now nobody. Cancel it, and ask again."
        case Refusal.NOT_AN_APPROVER:
            return f"You are not an approver of {run_id}. It is for {_any(eligible)} to decide."
        case Refusal.ALREADY_SETTLED:
            return _already(view, voter_id)
        case Refusal.NOT_OFFERED:
            offered = escape(", ".join(map(view.question.label, view.question.choices)))
            return f"That is not a choice on {run_id}. Its card offers: {offered}."
    if view.question.labels:
        return f"Your answer on {run_id} is recorded."
    return f"You {view.request.status} {run_id}. Your decision is recorded."


def _already(view: RequestView, voter_id: str) -> str:
    run_id, decision = escape(view.run.id), view.decision
    if decision and decision.outcome == view.request.status and decision.decided_by == [voter_id]:
        return f"You already {decision.outcome} {run_id}. This changed nothing."
    return f"{run_id} is already settled, so this changed nothing. {' '.join(standing(view))}"


def _any(eligible: Set[str]) -> str:
    return mentions(eligible, "or")


def standing(view: RequestView) -> list[str]:
    """How a closed request came to be so, a sentence for each step."""
    request, decision, steps = view.request, view.decision, []
    if decision:
        by = mentions(decision.decided_by)
        said = view.question.labels.get(view.votes[-1].choice) if view.votes else None
        verb = f"{escape(said)}, said" if said else f"{decision.outcome.capitalize()} by"
        steps.append(f"{verb} {by}, {moment(decision.decided_at)}.")
    if request.status == "cancelled" and request.closed_at:
        by = mention(request.closed_by) if request.closed_by else "an operator"
        steps.append(f"Cancelled by {by}, {moment(request.closed_at)}.")
    if request.status == "superseded":
        steps.append("This card was superseded and no longer counts.")
    if view.run.status == "cancelled" and view.is_latest and request.status != "cancelled":
        steps.append("The run was cancelled after that.")
    return steps


def cancelled(change: Change) -> str:
    run_id = escape(change.run.id)
    if not change.made:
        return f"{run_id} is already cancelled."
    caveat = " No further step starts, but one that had begun may have taken effect."
    return f"Cancelled {run_id}.{caveat if change.may_have_acted else ''}"


def asked(view: RequestView) -> str:
    who = view.run.requested_by
    return f"Asked{f' by {mention(who)}' if who else ''}, {moment(view.request.opened_at)}"


def trouble(run: Run) -> str | None:
    """What holds the run up, as plain text."""
    if run.blocked:
        return f"Waiting: {run.blocked} It goes on by itself."
    if run.error:
        state = "failed" if run.status == "failed" else "is stranded"
        return f"The run {state}: {run.error}\nOnce that is fixed: signoff retry {run.id}"
    return None
