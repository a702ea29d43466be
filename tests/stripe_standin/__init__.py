"""A Stripe for tests, on loopback, that the real SDK talks to."""

from tests.stripe_standin.faults import Fault
from tests.stripe_standin.records import Call, Charge, Dispute, Event, Refund
from tests.stripe_standin.standin import StripeStandIn

__all__ = ["Call", "Charge", "Dispute", "Event", "Fault", "Refund", "StripeStandIn"]
