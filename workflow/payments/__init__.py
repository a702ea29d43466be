"""Payment providers, and what a provider of your own imports."""

from signoff.workflow.payments.provider import (
    Declined,
    Order,
    Provider,
    Receipt,
    TryLater,
    UnknownOrder,
)

__all__ = ["Declined", "Order", "Provider", "Receipt", "TryLater", "UnknownOrder"]
