"""What the checks judge: the stand-ins' records, what people did and heard, and Signoff's rows."""

from dataclasses import dataclass, field

from tests.cast import REFUNDS
from tests.chaos import reading

TABLES = ("runs", "requests", "votes", "decisions", "refunds", "effect_attempts", "messages")
# Stripe may carry these calls out after their caller has given up on them.
LATE = ("delay", "hold_before", "server_error")


@dataclass
class Change:
    """To what an order has had refunded, at a moment that Signoff cannot choose."""

    order: str
    at: float
    amount: int


@dataclass
class Payment:
    id: str
    key: str | None
    order: str
    amount: int
    refunded_before: int
    at: float
    status: str
    ever_succeeded: bool = True


@dataclass
class Card:
    request: str
    versions: list[str]
    has_buttons: bool
    deleted: bool = False


@dataclass
class Click:
    request: str
    by: str
    choice: str
    acknowledged: bool
    answer: str


@dataclass
class Records:
    rows: dict[str, list[dict]]
    leads: list[str]
    payments: list[Payment]
    cards: list[Card]
    clicks: list[Click]
    promised: list[str]  # the runs that a command's answer named
    told: list[tuple[str, str]]  # direct messages: to whom, and what
    reads: list[tuple[str, float]] = field(default_factory=list)  # of which order, and when
    changes: list[Change] = field(default_factory=list)
    mishaps: list[str] = field(default_factory=list)

    def by(self, table, column="id"):
        return {row[column]: row for row in self.rows[table]}


async def read_rows(shop):
    """With `tx`, the transaction that wrote each."""
    rows = {
        table: await shop.sql(f"SELECT *, xmin::text AS tx FROM {table}")
        for table in (*TABLES, "audit")
    }
    checkpoints = "SELECT thread_id, parent_checkpoint_id FROM checkpoints"
    return rows | {"checkpoints": await shop.sql(checkpoints)}


def payments_at(stripe, never_paid):
    return [
        Payment(
            *(made.id, made.key, made.charge.id, made.amount, made.refunded_before),
            *(made.created, made.status, made.id not in never_paid),
        )
        for made in stripe.refunds
        if not made.by_hand
    ]


def late_payments_at(stripe):
    late = [call.refund for call in stripe.calls if call.refund and call.fault in LATE]
    return [Change(made.charge.id, made.created, made.amount) for made in late]


def reads_at(stripe):
    reads = (call for call in stripe.calls if call.operation == "read_charge")
    return [(call.args["id"], call.at) for call in reads if call.status == 200]


def cards_in(messages):
    return [
        Card(
            reading.message_id(card.versions[0]),
            [version.shown for version in card.versions],
            reading.request_of(card) is not None,
            card.deleted,
        )
        for card in messages
        if card.channel == REFUNDS
    ]


def clicks_of(presses):
    return [
        Click(
            *(press.request, press.by, press.choice, press.sent.ok),
            " ".join(answer.shown for answer in press.answered_on.answers),
        )
        for press in presses
    ]


def direct_messages_in(slack):
    """Results only: the answer to a click comes this way too, when its own way has failed."""
    return [
        (person, message.shown)
        for person in slack.people
        for message in slack.messages(person)
        if message.metadata
    ]
