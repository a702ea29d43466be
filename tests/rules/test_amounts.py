import pytest
from hypothesis import given
from hypothesis import strategies as st

from signoff.workflow.amounts import parse_amount, parse_money
from signoff.workflow.errors import BadInput
from signoff.workflow.graphs.refund.line import read_amount, split_line
from signoff.workflow.money import Money, currencies


@pytest.mark.parametrize(
    ("text", "currency", "minor"),
    [
        *[(text, "USD", 18000) for text in ("180", "$180.00", "180 usd", "USD180", "US$ 180")],
        *[(text, "USD", 18000) for text in ("*180*", "`$180`", "\xa0180\xa0USD\u200b", "_*180*_")],
        *[(text, "EUR", 118050) for text in ("1,180.50", "1.180,50", "1 180,50 €", "1'180.5")],
        ("180,50", "EUR", 18050),
        (".5", "USD", 50),
        ("1,000,000", "USD", 100_000_000),
        ("1,00,000.00", "INR", 10_000_000),
        ("$5", "CAD", 500),
        ("¥5,000", "JPY", 5000),
        ("180.00", "JPY", 180),
        ("10.45", "HUF", 1045),
        ("1.180", "KWD", 1180),
    ],
)
def test_an_amount_is_read_as_it_was_meant(text, currency, minor):
    assert parse_amount(text, currency) == Money(minor, currency)


@pytest.mark.parametrize(
    ("text", "currency", "cause"),
    [
        ("", "USD", "empty"),
        *[(text, "USD", "zero") for text in ("0", "0.00", "$0,00")],
        *[(text, "USD", "negative") for text in ("-5", "$-5", "-$5", "\u22125", "(5.00)")],
        *[(text, "USD", "decimal places") for text in ("180.005", "0.001", "1,180.505", "1.2345")],
        ("180.50", "JPY", "decimal places"),
        *[(text, "USD", "could mean") for text in ("1.180", "1,180", "180.000")],
        ("5.000", "JPY", "could mean"),
        ("1,180", "KWD", "could mean"),
        *[(text, "USD", "order is in USD") for text in ("180 EUR", "€180", "CA$180", "$180 CAD")],
        *[(text, "USD", "not an amount") for text in ("1e3", "NaN", "5k", "50%", "180²", "١٨٠")],
        *[(text, "USD", "separators") for text in ("1,18,0", "1.2.3", "18 0", "1,180,50")],
        ("9" * 30, "USD", "too large"),
        ("9" * 100_000, "USD", "limit is 40"),
    ],
    ids=lambda value: value[:20],
)
def test_an_amount_that_is_wrong_or_unclear_is_refused_with_the_cause(text, currency, cause):
    with pytest.raises(BadInput, match=cause):
        parse_amount(text, currency)


@pytest.mark.parametrize("text", ["240", "$240", "240 kr"])
def test_money_with_no_order_behind_it_must_say_its_currency(text):
    with pytest.raises(BadInput, match="does not say its currency"):
        parse_money(text)


@given(st.integers(1, 10**12), st.sampled_from(sorted(currencies())))
def test_an_amount_copied_from_a_card_is_the_same_amount(minor, currency):
    money = Money(minor, currency)
    assert parse_amount(str(money), currency) == money
    assert parse_money(f"{money.major} {currency}") == money


@given(st.text("0123456789.,' $-*usd\xa0", max_size=12))
def test_whatever_is_typed_is_refused_or_keeps_its_digits(text):
    try:
        money = parse_amount(text, "USD")
    except BadInput:
        return
    assert str(money.minor).strip("0") == "".join(filter(str.isdigit, text)).strip("0")


@pytest.mark.parametrize(
    ("line", "minor", "reason"),
    [
        ("A-1 180.00 arrived broken", 18000, "arrived broken"),
        ("*A-1 180 usd late*", 18000, "late"),
        ("`A-1 180.00` it's  late", 18000, "it's  late"),
        ("A-1, $ 180, late", 18000, "late"),
        ("A-1 USD 180", 18000, ""),
        ("A-1 180 dollars, late", 18000, "late"),
        ("A-1 180 all three broke", 18000, "all three broke"),
        ("A-1 180.00 200 mugs broke", 18000, "200 mugs broke"),
        ("A-1 180 - late", 18000, "- late"),
        ("*A-1*, $180.00 Ron agreed", 18000, "Ron agreed"),
        ("A-1 $180.00 ALL BROKEN", 18000, "ALL BROKEN"),
        ("A-1 180.00 USD CAD file corrupt", 18000, "CAD file corrupt"),
        ("A-1 20.00 M size was wrong", 2000, "M size was wrong"),
        ("A-1 180 2 mugs broke on 12.03.2026", 18000, "2 mugs broke on 12.03.2026"),
        ("A-1 180.00 of the 240.00 paid", 18000, "of the 240.00 paid"),
        ('"A-1" 180 said "broken"', 18000, 'said "broken"'),
    ],
)
def test_a_line_is_split_where_its_amount_ends(line, minor, reason):
    order, words = split_line(line)
    assert (order, *read_amount(words, "USD")) == ("A-1", Money(minor, "USD"), reason)


@pytest.mark.parametrize(
    "words",
    [
        "1 180,50 x",
        "1\xa0180 x",
        "180, 50 x",
        "180 .50",
        "50 % off",
        "2 k",
        "5 eur x",
        "5 € x",
        "- 5",
        "180 (EUR) broken",
        "180 EUR-broken",
        "180 pesos",
        "2 x 90.00 broken",
        "2 items broken, 180.00",
        "180 dollars 50 cents",
        "100.00 + 80.00 shipping",
        "~180.00~ 150.00",
    ],
)
def test_a_line_whose_amount_may_go_on_is_asked_about(words):
    with pytest.raises(BadInput):
        read_amount(words, "USD")
