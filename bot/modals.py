"""Forms. An input's block id is its field's name. Pure."""

from collections.abc import Mapping
from enum import StrEnum

from signoff.bot.markup import Block, plain, section
from signoff.bot.payloads import Origin
from signoff.workflow.amounts import MAX_LENGTH
from signoff.workflow.typed import MAX_ID, MAX_REASON
from signoff.workflow.views import RequestView


class Form(StrEnum):
    REJECT = "reject"
    REFUND = "refund"


def reject(view: RequestView, origin: Origin) -> Block:
    blocks = [
        section(plain(f"{view.question.headline} ({view.run.id})", 300)),
        text_input("reason", "Reason", MAX_REASON, hint="Whoever asked will see this.", long=True),
    ]
    return form(Form.REJECT, "Reject", "Reject", blocks, origin)


def refund(origin: Origin, typed: Mapping[str, str], problem: str | None = None) -> Block:
    blocks = [
        text_input("order", "Order", MAX_ID, typed.get("order")),
        text_input(
            "amount", "Amount", MAX_LENGTH, typed.get("amount"), hint="In the order's currency."
        ),
        text_input("reason", "Reason", MAX_REASON, typed.get("reason"), long=True, optional=True),
    ]
    if problem:
        blocks.insert(0, section(plain(f"⚠️ {problem}")))
    return form(Form.REFUND, "Ask for a refund", "Ask", blocks, origin)


def notice(title: str, blocks: list[Block]) -> Block:
    return {"type": "modal", "title": plain(title), "close": plain("Close"), "blocks": blocks}


def form(id: Form, title: str, submit: str, blocks: list[Block], origin: Origin) -> Block:
    return notice(title, blocks) | {
        "callback_id": id.value,
        "submit": plain(submit),
        "close": plain("Cancel"),
        "private_metadata": origin.model_dump_json(exclude_defaults=True),
    }


def text_input(
    name: str,
    label: str,
    limit: int,
    initial: str | None = None,
    *,
    hint: str | None = None,
    long: bool = False,
    optional: bool = False,
) -> Block:
    element = {
        "type": "plain_text_input",
        "action_id": name,
        "max_length": limit,
        "multiline": long,
    }
    return {
        "type": "input",
        "block_id": name,
        "label": plain(label, 150),
        "optional": optional,
        "element": element | ({"initial_value": initial} if initial else {}),
    } | ({"hint": plain(hint, 300)} if hint else {})
