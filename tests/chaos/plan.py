"""Who works at the shop, and the refunds that a seed has them ask for."""

from dataclasses import dataclass
from random import Random

from signoff.demo.slack import Person
from tests.cast import NOOR, REFUNDS
from tests.stripe_standin import Charge

LEADS = [f"U0LEAD{number}" for number in range(4)]
AGENTS = [f"U0AGENT{number}" for number in range(16)]
# Both are listed as leads, and Slack says that neither is a full member.
GUEST, LEAVER = "U0GUEST", "U0LEAVER"


@dataclass(frozen=True)
class Case:
    number: int
    charge: Charge
    amount: int
    by: str

    @property
    def line(self):
        return f"{self.charge.id} {self.amount / 100:.2f} case {self.number}"


def people():
    members = [Person(id, id[2:].lower()) for id in (*LEADS, *AGENTS, NOOR)]
    return [*members, Person(GUEST, "guest", guest=True), Person(LEAVER, "left", deactivated=True)]


def config(reconcile_seconds):
    return f"""
[slack]
channel = "{REFUNDS}"

[payments]
provider = "stripe"
timeout = "4s"
reconcile_after = "{reconcile_seconds}s"

[groups]
leads = {[*LEADS, GUEST, LEAVER]}

[[rules]]
workflow = "refund"
approvers = ["leads"]
"""


def cases(seed, count, stripe):
    """A fifth are on the order of the one before, so that the two are under way together."""
    random, made = Random(f"{seed} cases"), []
    for number in range(count):
        shares = made and random.random() < 0.2
        charge = made[-1].charge if shares else stripe.add_charge(random.randint(20000, 90000))
        # Two may overdraw a small order. Leads ask too, and may then not approve.
        by = random.choice(LEADS if random.random() < 0.1 else AGENTS)
        made.append(Case(number, charge, random.randint(500, 19999), by))
    return made
