"""When a refund of unknown outcome may be sent again. Pure."""

from collections.abc import Sequence
from datetime import datetime

from signoff.store.records import Attempt
from signoff.store.refunds import Refund
from signoff.workflow import effects
from signoff.workflow.payments import Order
from signoff.workflow.payments.gateway import Gateway

# Stripe answers a key with its first reply for ever, a 500 included, so more would not help.
MAX_SENDS = 4


def why_never_resend(
    gateway: Gateway, refund: Refund, order: Order | None, earlier: Sequence[Attempt], now: datetime
) -> str | None:
    """Why sending again could pay twice, or is no use. `order` is None if it could not be read."""
    if not gateway.honours_keys:
        return "This provider does not promise to ignore a repeat, so it is not sent again."
    # The call has to arrive within the window too.
    if now + gateway.timeout - effects.first_sent(earlier) >= gateway.resend_within:
        return "It is too late to send it again: the provider may have forgotten the first try."
    if order and order.version != Order.from_json(refund.order_shown).version:
        return "The order has changed since it was approved, so it is not sent again."
    if earlier[-1].outcome == "refused":
        return f"The first try got no answer, and a second was refused. {earlier[-1].result}"
    if len(effects.sent(earlier)) >= MAX_SENDS:
        return f"The provider gave no clear answer to {MAX_SENDS} tries."
    return None


def may_be_in_flight(gateway: Gateway, earlier: Sequence[Attempt], now: datetime) -> bool:
    last = earlier[-1]
    return last.outcome is None and now - last.started_at < gateway.timeout
