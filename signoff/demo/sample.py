"""The demo's made-up shop: its people, its orders and its config."""

from dataclasses import dataclass

from signoff.demo.slack import Person
from signoff.workflow.money import Money


@dataclass(frozen=True)
class Character:
    person: Person
    role: str


@dataclass(frozen=True)
class SampleOrder:
    id: str
    customer: str
    total: Money


REQUESTER = Person("U0SAM", "Sam")
APPROVER = Person("U0PRIYA", "Priya")
SECOND_APPROVER = Person("U0LEE", "Lee")

CAST = [
    Character(REQUESTER, "Requester"),
    Character(APPROVER, "Approver"),
    Character(SECOND_APPROVER, "Approver"),
    Character(Person("U0NOOR", "Noor"), "Not an approver"),
    Character(Person("U0GUS", "Gus", guest=True), "Guest"),
    Character(Person("U0OLGA", "Olga", team_id="T0PARTNER"), "Slack Connect"),
]

REFUNDS = "C0REFUNDS"
CHANNELS = {REFUNDS: "refunds"}
COMMAND = "/refund"

ORDERS = [
    SampleOrder("A-1042", "Finch & Oak", Money(240_00, "USD")),
    SampleOrder("A-1043", "Harbour Books", Money(89_50, "USD")),
    SampleOrder("A-1044", "Tern Cycles", Money(1_450_00, "USD")),
    SampleOrder("E-2001", "Café Lumière", Money(320_00, "EUR")),
    SampleOrder("J-3001", "Kumo Ceramics", Money(18_000, "JPY")),
]

SUGGESTIONS = [
    f"{COMMAND} A-1043 25.00 wrong size",
    COMMAND,
    f"{COMMAND} list",
    f"{COMMAND} help",
]

CONFIG = f"""
[slack]
channel = "{REFUNDS}"
command = "{COMMAND}"

[payments]
provider = "simulated"

[groups]
leads = ["{APPROVER.id}", "{SECOND_APPROVER.id}"]

[[rules]]
workflow = "refund"
approvers = ["leads"]
"""
