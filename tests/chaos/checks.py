"""The nine guarantees, judged on the records of a run that has settled."""

from collections import Counter

from tests.chaos import money_checks

UNSETTLED = ("awaiting_approval", "paying", "reconciling")
REFUSALS = ("could not confirm who", "Only ", "deactivated", "someone else", "not an approver")


def double_decisions(records):
    rows = records.rows
    yield from _repeated("decided", (row["request_id"] for row in rows["decisions"]))
    yield from _repeated("voted", ((row["request_id"], row["voter_id"]) for row in rows["votes"]))
    recorded = (click.request for click in records.clicks if "is recorded" in click.answer)
    yield from _repeated("told to someone as their decision", recorded)


def lost_votes(records):
    """An acknowledged click is a vote or an audited refusal, and a "recorded" one has decided."""
    kept = Counter(_ballot(vote) for vote in records.rows["votes"])
    refused = Counter(
        (row["request_id"], row["actor"], row["detail"].get("choice"))
        for row in records.rows["audit"]
        if row["event"] == "vote_refused"
    )
    acknowledged = Counter(_clicked(click) for click in records.clicks if click.acknowledged)
    yield from (f"{each} left no trace" for each in (acknowledged - kept - refused).elements())
    decisions = records.by("decisions", "request_id")
    for click in records.clicks:
        deciders = decisions.get(click.request, {}).get("decided_by", [])
        if "is recorded" in click.answer and not (kept[_clicked(click)] and click.by in deciders):
            yield f"{_clicked(click)} was said to be recorded, and was not"


def stuck_runs(records):
    rows, requests = records.rows, records.by("requests")
    stuck = dict.fromkeys(set(records.promised) - set(records.by("runs")), "does not exist")
    stuck |= {r["id"]: f"is {r['status']}" for r in rows["runs"] if r["status"] != "finished"}
    stuck |= {r["run_id"]: f"is {r['status']}" for r in rows["refunds"] if r["status"] in UNSETTLED}
    stuck |= {r["run_id"]: "is open" for r in rows["requests"] if r["status"] == "open"}
    stuck |= {r["run_id"]: "owes a message" for r in rows["messages"] if r["due_at"]}
    for decision in rows["decisions"]:
        request = requests[decision["request_id"]]
        awaited = request["interrupt_id"] and request["status"] != "superseded"
        if awaited and not decision["delivered_at"]:
            stuck[request["run_id"]] = "has an undelivered decision"
    yield from (f"{run} {how}" for run, how in stuck.items())


def forked_threads(records):
    """Two processes that advance one thread both write a child of the same checkpoint."""
    parents = ((c["thread_id"], c["parent_checkpoint_id"]) for c in records.rows["checkpoints"])
    yield from _repeated("continued", parents)


def duplicate_cards(records):
    yield from _repeated("on show", (card.request for card in records.cards if not card.deleted))


def wrong_cards(records):
    live = {card.request: card for card in records.cards if not card.deleted}
    requests = records.by("requests")
    yield from (f"{id} has a card, and is no request" for id in live.keys() - requests.keys())
    for id, request in requests.items():
        if id not in live:
            yield f"{id} has no card"
        elif live[id].has_buttons != (request["status"] == "open"):
            yield f"{id} is {request['status']}, and its buttons say otherwise"


def votes_with_no_right(records):
    runs, requests = records.by("runs"), records.by("requests")
    admitted = {_clicked(c) for c in records.clicks if not any(no in c.answer for no in REFUSALS)}
    for vote in records.rows["votes"]:
        requester = runs[requests[vote["request_id"]]["run_id"]]["requested_by"]
        if vote["voter_id"] not in set(records.leads) - {requester}:
            yield f"{_ballot(vote)} is from someone with no right"
        elif _ballot(vote) not in admitted:
            yield f"{_ballot(vote)} was never clicked, or was said to be refused"
    choice_for = {"approved": "approve", "rejected": "reject", "answered": "respond"}
    ballots = {_ballot(vote) for vote in records.rows["votes"]}
    for decision in records.rows["decisions"]:
        request, choice = decision["request_id"], choice_for.get(decision["outcome"])
        if not {(request, by, choice) for by in decision["decided_by"] or [None]} <= ballots:
            yield f"{decision['id']} rests on no vote"


def missing_audit_rows(records):
    rows, requests = records.rows, records.by("requests")
    found = set()
    for row in rows["audit"]:
        names = (row["run_id"], row["request_id"], row["decision_id"])
        # A vote is never rewritten, so its row still names the transaction that made it.
        marks = (None, row["tx"], row["detail"].get("attempt"))
        found |= {(row["event"], name, mark) for name in names for mark in marks}
    due = [("voted", vote["request_id"], vote["tx"]) for vote in rows["votes"]]
    due += [("decided", decision["id"], None) for decision in rows["decisions"]]
    due += [("effect_attempted", a["decision_id"], a["number"]) for a in rows["effect_attempts"]]
    due += [(f"refund_{refund['status']}", refund["run_id"], None) for refund in rows["refunds"]]
    for id, request in requests.items():
        due += [("request_opened", id, None)]
        due += [("request_superseded", id, None)] * (request["status"] == "superseded")
    for run in rows["runs"]:
        due += [("run_started", run["id"], None)]
        due += [("run_finished", run["id"], None)] * (run["status"] == "finished")
    yield from (f"no {entry[0]} for {entry[1]}" for entry in due if entry not in found)


def mishaps(records):
    yield from records.mishaps


# With the number of the guarantee that each stands for.
CHECKS = {
    "double decisions or votes (1)": double_decisions,
    "acknowledged votes lost (2, 9)": lost_votes,
    "runs stuck (3)": stuck_runs,
    "threads advanced twice (3)": forked_threads,
    "questions changed on the card (4)": money_checks.questions_changed_on_the_card,
    "double payments (5)": money_checks.double_payments,
    "unapproved payments (4, 5)": money_checks.unapproved_payments,
    "payments on a changed order (5)": money_checks.payments_on_a_changed_order,
    "untrue claims (6)": money_checks.untrue_claims,
    "outcomes not shown (6)": money_checks.outcomes_not_shown,
    "duplicate live cards (7)": duplicate_cards,
    "cards missing or with wrong buttons (7)": wrong_cards,
    "votes with no right (8)": votes_with_no_right,
    "audit rows missing (9)": missing_audit_rows,
    "unasked exits, bad Slack calls, timeouts": mishaps,
}


def violations(records):
    """Only the checks that found any."""
    return {name: found for name, check in CHECKS.items() if (found := list(check(records)))}


def _ballot(vote):
    return vote["request_id"], vote["voter_id"], vote["choice"]


def _clicked(click):
    return click.request, click.by, click.choice


def _repeated(verb, things):
    return [f"{thing} was {verb} {n} times" for thing, n in Counter(things).items() if n > 1]
