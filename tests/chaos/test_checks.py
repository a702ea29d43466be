"""The checks can fail: each kind of violation is planted in the records of one sound refund."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from tests.cast import LEE, NOOR, PRIYA, SAM
from tests.chaos.checks import CHECKS, violations
from tests.chaos.records import Card, Change, Click, Payment, Records

DECIDED_AT, READ_AT, PAID_AT = 100, 102, 104
OPEN = "$180.00 · Refund on order ch_1\nEarlier refunds\n$10.00\nT1"
PAID = f"{OPEN}\nRefunded $180.00. Receipt re_1."
AUDITED = "run_started request_opened voted decided effect_attempted refund_completed run_finished"


@pytest.fixture
def records():
    ids = {"run_id": "T1", "request_id": "req_1", "decision_id": "dec_1", "tx": "7"}
    at = datetime.fromtimestamp(DECIDED_AT, UTC)
    decided = {"outcome": "approved", "decided_by": [PRIYA], "decided_at": at, "delivered_at": at}
    rows = {
        "runs": [{"id": "T1", "status": "finished", "requested_by": SAM}],
        "requests": [ids | {"id": "req_1", "status": "approved", "interrupt_id": "i"}],
        "votes": [ids | {"voter_id": PRIYA, "choice": "approve"}],
        "decisions": [ids | {"id": "dec_1"} | decided],
        "refunds": [ids | {"status": "completed", "receipt": "re_1"}],
        "effect_attempts": [ids | {"number": 1}],
        "messages": [ids | {"due_at": None}],
        "checkpoints": [{"thread_id": "T1", "parent_checkpoint_id": None}],
        "audit": [ids | {"event": event, "detail": {"attempt": 1}} for event in AUDITED.split()],
    }
    return Records(
        rows,
        leads=[PRIYA, LEE, SAM],
        payments=[
            Payment("re_1", "signoff-refund-dec_1", "ch_1", 18000, 1000, PAID_AT, "succeeded")
        ],
        cards=[Card("req_1", [OPEN, PAID], has_buttons=False)],
        clicks=[Click("req_1", PRIYA, "approve", True, "Your decision is recorded.")],
        promised=["T1"],
        told=[(SAM, PAID)],
        reads=[("ch_1", READ_AT)],
    )


def _of(records, name):
    return records.rows[name] if name in records.rows else getattr(records, name)


def _changed(entry, changes):
    return entry | changes if isinstance(entry, dict) else replace(entry, **changes)


def alter(name, **changes):
    return lambda records: _of(records, name).append(_changed(_of(records, name).pop(), changes))


def another(name, **changes):
    return lambda records: _of(records, name).append(_changed(_of(records, name)[0], changes))


def without(name):
    return lambda records: _of(records, name).clear()


PLANTED = [
    ("double decisions", another("decisions", id="dec_2")),
    ("double decisions", another("votes")),
    ("double decisions", another("clicks", by=LEE)),
    ("acknowledged votes lost", without("votes")),
    ("acknowledged votes lost", another("clicks", by=LEE, answer="")),
    ("acknowledged votes lost", without("decisions")),
    ("runs stuck", alter("runs", status="running")),
    ("runs stuck", alter("runs", status="failed")),
    ("runs stuck", alter("refunds", status="reconciling")),
    ("runs stuck", alter("decisions", delivered_at=None)),
    ("runs stuck", alter("messages", due_at=PAID_AT)),
    ("runs stuck", lambda records: records.promised.append("T2")),
    ("threads advanced twice", another("checkpoints")),
    ("questions changed", alter("cards", versions=[OPEN, PAID.replace("180", "190")])),
    ("double payments", another("payments", id="re_2")),
    ("unapproved payments", another("payments", id="re_2", key=None)),
    ("unapproved payments", alter("payments", amount=18001)),
    ("unapproved payments", alter("payments", order="ch_2")),
    ("unapproved payments", alter("decisions", outcome="rejected")),
    ("unapproved payments", alter("requests", status="superseded")),
    ("unapproved payments", alter("clicks", by=SAM)),
    ("unapproved payments", alter("clicks", request="req_2")),
    ("payments on a changed order", alter("payments", refunded_before=1500)),
    ("untrue claims", without("payments")),
    ("untrue claims", alter("payments", status="failed")),
    ("untrue claims", alter("payments", ever_succeeded=False)),
    ("untrue claims", alter("refunds", status="failed")),
    ("outcomes not shown", alter("cards", versions=[OPEN, PAID, OPEN])),
    ("outcomes not shown", without("told")),
    ("duplicate live cards", another("cards")),
    ("cards missing", alter("cards", deleted=True)),
    ("cards missing", alter("cards", has_buttons=True)),
    ("votes with no right", alter("votes", voter_id=NOOR)),
    ("votes with no right", alter("runs", requested_by=PRIYA)),
    ("votes with no right", alter("clicks", answer="Slack could not confirm who you are")),
    ("votes with no right", alter("decisions", decided_by=[LEE])),
    ("audit rows missing", lambda records: records.rows["audit"].pop()),
    ("audit rows missing", alter("votes", tx="8")),
    ("unasked exits", lambda records: records.mishaps.append("worker-3.log")),
]


def test_a_sound_refund_breaks_nothing(records):
    assert violations(records) == {}


@pytest.mark.parametrize(("check", "plant"), PLANTED, ids=[check for check, _ in PLANTED])
def test_a_planted_violation_is_found_by_its_check(records, check, plant):
    plant(records)
    assert any(name.startswith(check) for name in violations(records))


def test_every_check_has_a_planted_violation():
    assert all(name.startswith(tuple(check for check, _ in PLANTED)) for name in CHECKS)


@pytest.mark.parametrize(("at", "excused"), [(READ_AT - 1, False), (READ_AT + 1, True)])
def test_a_change_to_the_order_is_excused_only_if_it_came_after_the_read(records, at, excused):
    records.payments[0].refunded_before += 500
    records.changes.append(Change("ch_1", at, 500))
    assert (violations(records) == {}) == excused
