"""Guarantees 4 to 6, judged by Stripe's own books. Each check yields what breaks it."""

from collections import Counter, defaultdict

from tests.chaos import reading


def double_payments(records):
    paid = Counter(run for run, _ in _payments_by_run(records) if run)
    yield from (f"{run} was paid {times} times" for run, times in paid.items() if times > 1)


def unapproved_payments(records):
    """Each must be what a card showed, and someone with the right must have clicked that card."""
    cards = {card.request: card for card in records.cards}
    runs, requests = records.by("runs"), records.by("requests")
    approvers = defaultdict(set)
    for click in records.clicks:
        if click.choice == "approve" and click.by in records.leads:
            approvers[click.request].add(click.by)
    for payment, decision in _with_decisions(records):
        if decision is None or decision["outcome"] != "approved":
            yield f"{payment.id} has no approval"
            continue
        request = requests[decision["request_id"]]
        if not approvers[request["id"]] - {runs[request["run_id"]]["requested_by"]}:
            yield f"{payment.id}: nobody with the right clicked Approve on {request['id']}"
        elif request["status"] != "approved":
            yield f"{payment.id} was paid on a request that is {request['status']}"
        elif (payment.order, payment.amount) != _asks(cards[request["id"]].versions[0])[:2]:
            yield f"{payment.id} is not the order and amount that {request['id']} showed"


def payments_on_a_changed_order(records):
    for payment, decision, shown in _on_another_version(records):
        if not _changed_after_a_read(records, payment, decision, shown):
            yield f"{payment.id}: {payment.refunded_before} had been refunded, not {shown}"


def changed_at_the_last_moment(records):
    """No violation: Stripe cannot make a refund conditional on the order's version."""
    return sum(_changed_after_a_read(records, *each) for each in _on_another_version(records))


def questions_changed_on_the_card(records):
    for card in records.cards:
        if len({_asks(shown) for shown in card.versions}) > 1:
            yield f"{card.request} showed different figures at different times"


def untrue_claims(records):
    paid = dict(_payments_by_run(records))
    for refund in records.rows["refunds"]:
        payment = paid.get(refund["run_id"])
        claimed = refund["receipt"] if refund["status"] == "completed" else None
        if claimed != _receipt(payment) and refund["status"] not in ("paying", "reconciling"):
            yield f"{refund['run_id']} is {refund['status']}, and Stripe has {payment}"

    said = [shown for card in records.cards for shown in card.versions]
    for shown in said + [shown for _, shown in records.told]:
        payment, receipt = paid.get(reading.run_of(shown)), reading.receipt_of(shown)
        if receipt and not (payment and payment.id == receipt and payment.ever_succeeded):
            yield f"{reading.run_of(shown)} was said to be paid under {receipt}, and was not"


def outcomes_not_shown(records):
    """The last word on the cards, and the last direct message, must agree with Stripe."""
    paid, requests = dict(_payments_by_run(records)), records.by("requests")
    on_cards, last_told = defaultdict(set), {}
    for card in records.cards:
        if not card.deleted and card.request in requests:
            on_cards[requests[card.request]["run_id"]].add(reading.receipt_of(card.versions[-1]))
    for person, shown in records.told:
        last_told[person, reading.run_of(shown)] = shown
    for run in records.rows["runs"]:
        receipt, told = (
            _receipt(paid.get(run["id"])),
            last_told.get((run["requested_by"], run["id"])),
        )
        if on_cards[run["id"]] - {None} != {receipt} - {None}:
            yield f"the cards of {run['id']} give {on_cards[run['id']]} as paid, not {receipt}"
        if told is None or reading.receipt_of(told) != receipt:
            yield f"{run['id']} has the receipt {receipt}, and its requester last heard {told!r}"


def _receipt(payment):
    return payment.id if payment and payment.status == "succeeded" else None


def _asks(shown):
    return reading.order_of(shown), reading.amount_of(shown), reading.earlier_refunds_of(shown)


def _with_decisions(records):
    decisions = records.by("decisions")
    for payment in records.payments:
        yield payment, decisions.get((payment.key or "").removeprefix("signoff-refund-"))


def _payments_by_run(records):
    requests = records.by("requests")
    for payment, decision in _with_decisions(records):
        yield decision and requests[decision["request_id"]]["run_id"], payment


def _on_another_version(records):
    cards = {card.request: card for card in records.cards}
    for payment, decision in _with_decisions(records):
        if card := decision and cards.get(decision["request_id"]):
            shown = reading.earlier_refunds_of(card.versions[0])
            if shown != payment.refunded_before:
                yield payment, decision, shown


def _changed_after_a_read(records, payment, decision, shown):
    """Whether Signoff read the order after the approval, and it was then still as shown."""
    changes = [change for change in records.changes if change.order == payment.order]
    for order, at in records.reads:
        if order == payment.order and decision["decided_at"].timestamp() < at < payment.at:
            since = sum(change.amount for change in changes if at < change.at < payment.at)
            if payment.refunded_before - since == shown:
                return True
    return False
