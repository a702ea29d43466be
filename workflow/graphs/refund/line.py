"""Reads `ORDER AMOUNT REASON` off one typed line, where nothing marks the amount's end. Pure."""

import re

from signoff.workflow import typed
from signoff.workflow.amounts import is_currency, names_currency, parse_amount
from signoff.workflow.errors import BadInput
from signoff.workflow.money import Money

# Currency codes and signs that are also how a reason can begin: "180 all three broke".
_ALSO_WORDS = "all ang bam bob cop cup gel mad mop pen rub sos top try yer"
# These would make the number before them another sum.
_SCALES = "% percent cent cents pence k m thousand hundred million grand"
_PUNCTUATION = ",;:."


def split_line(line: str) -> tuple[str, str]:
    """The order, and the rest."""
    line = typed.unwrap(typed.storable(line, "order", "command"))
    order, rest = _next_word(line)
    if not rest:
        raise BadInput("amount", f"Say how much to refund on {order}, such as 180.00.")
    return order.rstrip(",;:"), rest


def read_amount(words: str, currency: str) -> tuple[Money, str]:
    """The amount that the words begin with, and the reason after it."""
    number, rest = _next_word(words)
    if rest and (is_currency(number) or number == "-"):
        digits, rest = _next_word(rest)
        number = f"{number} {digits}"
    following, after = _next_word(rest)
    if _runs_on(number, following):
        raise BadInput(
            "amount",
            f"'{number} {following}' could be one amount, or {number} and the start of a reason. "
            "Write the amount with no space and with its decimals, like 1180.50.",
        )
    number, name = _bare(number), _bare(following)
    if name.casefold() in _SCALES.split():
        raise BadInput("amount", f"'{number} {name}' is not a sum of money. Write it like 180.00.")
    is_word = name.casefold() in _ALSO_WORDS.split() and after
    if names_currency(name, currency) or (
        is_currency(name) and not (is_word and name[1:].islower())
    ):
        return parse_amount(f"{number} {name}", currency), after
    return parse_amount(number, currency), rest


def _runs_on(number: str, following: str) -> bool:
    """Whether the next word could be more of the number: `1 180,50`, `180 .50`, `180, 50`."""
    has_decimals = re.search(r"[.,][0-9]{2}(?![0-9])", number)
    return not has_decimals and bool(re.match(r"[.,][0-9]|[0-9]{2}|[0-9]$|[0-9]\W", following))


def _next_word(text: str) -> tuple[str, str]:
    word, *rest = typed.trim(text).split(maxsplit=1) or [""]
    return typed.trim(word).strip(typed.MARKS), "".join(rest)


def _bare(word: str) -> str:
    return word.rstrip(_PUNCTUATION + typed.MARKS)
