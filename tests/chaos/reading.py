"""What a message says, read off the screen as a person would. Pure."""

import re

from signoff.demo.slack.reading import buttons

DECIDING = ("approve", "reject", "respond")


def request_of(version):
    """The request that a card's decision buttons name, or None if it has none."""
    values = (b["value"] for _, b in buttons(version.blocks) if b["action_id"] in DECIDING)
    return next(values, None)


def message_id(version):
    """A card's is its request's, also once its buttons have gone."""
    return version.metadata and version.metadata["event_payload"]["id"]


def run_of(shown):
    """It begins the answer to a command. A card names others too, but has its own on a line."""
    return _find(r"(?m)^(T\d+)$", shown) or _find(r"^(T\d+)\b", shown)


def case_of(shown):
    return int(_find(r"\bcase (\d+)", shown))


def order_of(shown):
    return _find(r"\b(ch_\w+)", shown)


def key_of(shown):
    return _find(r"\b(signoff-refund-\w+)", shown)


def amount_of(shown):
    return _cents(_find(r"\$([\d,.]+\d)", shown))


def earlier_refunds_of(shown):
    return _cents(_find(r"(?m)^Earlier refunds\n\$([\d,.]+\d)", shown) or "0")


def receipt_of(shown):
    """The refund that the message says was paid, or None if it says no such thing."""
    return _find(r"Refunded \$.*Receipt (re_\w+)", shown)


def _find(pattern, shown):
    return found[1] if (found := re.search(pattern, shown)) else None


def _cents(figure):
    return int(re.sub(r"\D", "", figure))
