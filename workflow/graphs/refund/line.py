"""Reads `ORDER AMOUNT REASON` off one typed line, where nothing marks the amount's end. Pure."""

import re

from signoff.workflow import typed
from signoff.workflow.amounts import is_currency, names_currency, parse_amount
from signoff.workflow.errors import BadInput
from signoff.workflow.money import Money

# Currency codes that are also how a reason can begin: "180 all three broke", "180 Ron agreed".
_ALSO_WORDS = "all ang bam bob cop cup gel mad mop pen real ron rub sos top try won yer"
_PUNCTUATION = ",;:.!?"

_HAS_DECIMALS = re.compile(r"[.,][0-9]{2}(?![0-9])")
_A_SUM = r"(?:[$€£¥] ?[0-9]|[0-9][0-9.,]*[.,][0-9]{2}(?![0-9.,/-]*[0-9]))"
# After any amount: another sum, arithmetic, or its cents.
_GOES_ON = re.compile(
    rf"[*_~`]*{_A_SUM}|(?:[x\u00d7+*/]|plus|minus|less) ?[$€£¥]?[0-9]"
    r"|%|(?:and )?[0-9]+ ?(?:cents?|pence)\b",
    re.IGNORECASE,
)
# After one with no decimals: more digits, a scale, or a likelier sum later on.
_MAY_GO_ON = re.compile(
    r"[.,][0-9]|[0-9]{2}|[0-9](?:$|[.,])"
    r"|(?:percent|cents?|pence|k|m|thousand|hundred|million|grand)\b",
    re.IGNORECASE,
)


def split_line(line: str) -> tuple[str, str]:
    """The order, and the rest."""
    order, rest = _next_word(typed.unwrap(typed.storable(line, "order", "command")))
    order = order.rstrip(",;:" + typed.MARKS)
    if not rest:
        raise BadInput("amount", f"Say how much to refund on {order}, such as 180.00.")
    return order, rest


def read_amount(words: str, currency: str) -> tuple[Money, str]:
    """The amount that the words begin with, and the reason after it."""
    amount, rest = _next_word(words)
    if rest and (is_currency(amount) or amount == "-"):
        digits, rest = _next_word(rest)
        amount = f"{amount} {digits}"
    amount = amount.rstrip(_PUNCTUATION + typed.MARKS)
    word, after = _next_word(rest)
    name = word.strip("()[]" + _PUNCTUATION + typed.MARKS).partition("-")[0]
    if names_currency(name, currency):
        amount, rest = f"{amount} {name}", after
    elif is_currency(name) and not _is_a_word(name, amount, after):
        raise BadInput(
            "amount",
            f"The order is in {currency}, but {name} reads as another currency, and currencies are "
            f"never converted. If the reason begins there, put {currency} before it.",
        )
    money = parse_amount(amount, currency)
    if _is_unclear(amount, rest):
        raise BadInput(
            "amount",
            f"'{amount} {' '.join(rest[:30].split())}' could be one amount, or {amount} and the "
            "start of a reason. Write one amount, with its decimals and no space, like 1180.50.",
        )
    return money, rest


def _is_a_word(name: str, amount: str, after: str) -> bool:
    has_sign = not amount[:1].isdigit()
    return name.casefold() in _ALSO_WORDS.split() and (
        has_sign or bool(after and not name.isupper())
    )


def _is_unclear(amount: str, rest: str) -> bool:
    if _GOES_ON.match(rest):
        return True
    if _HAS_DECIMALS.search(amount):
        return False
    is_bare = amount.isdecimal()
    return bool(_MAY_GO_ON.match(rest) or (is_bare and re.search(_A_SUM, rest[: typed.MAX_REASON])))


def _next_word(text: str) -> tuple[str, str]:
    word, *rest = typed.trim(text).split(maxsplit=1) or [""]
    return typed.trim(word).strip(typed.MARKS), "".join(rest)
