"""A request as a card, and a run's result as a direct message. Pure."""

import json
from collections.abc import Mapping, Set
from typing import Any

from signoff.bot import wording
from signoff.bot.markup import (
    Action,
    Block,
    Content,
    actions,
    button,
    clip,
    context,
    escape,
    header,
    mrkdwn,
    plain,
    section,
)
from signoff.workflow.views import RequestView, RunView

# Slack refuses a message of about 11,000 characters, whatever its blocks' own limits.
FIELDS_BUDGET = 4500
RESPONSE_BUDGET = 2000
MAX_FIELDS = 12
MAX_LABEL = 60
MAX_VALUE = 2000
MAX_REMARK = 1000
SHORT_VALUE = 80
PAIRS_PER_SECTION = 5

_STYLES = {"approve": "primary", "reject": "danger"}
_SIGNS = {"approved": "✅", "answered": "💬", "rejected": "❌", "expired": "⌛"}


def card(view: RequestView, eligible: Set[str]) -> Content:
    blocks = [header(view.question.headline), *field_blocks(view.question.fields)]
    if view.is_open:
        blocks += [section(mrkdwn(wording.waiting(view, eligible))), buttons(view)]
        state = "needs approval." if "approve" in view.question.choices else "needs an answer."
    else:
        blocks += outcome_blocks(view)
        if view.held_until:
            blocks.append(actions([button(Action.STOP, "Stop", view.request.id, "danger")]))
        state = f"{view.request.status}. {view.request.report or ''}"
    if view.is_latest and (trouble := wording.trouble(view.run)):
        blocks.append(section(plain(trouble, MAX_REMARK)))
    blocks.append(context(plain(view.run.id), mrkdwn(wording.asked(view))))
    return Content(f"{clip(view.question.headline, 200)} ({view.run.id}) {state}".strip(), blocks)


def buttons(view: RequestView) -> Block:
    # A button names the request and nothing else: amounts and rights come from our rows.
    elements = [
        button(Action(choice), view.question.label(choice), view.request.id, _STYLES.get(choice))
        for choice in view.question.choices
    ]
    return actions(elements)


def outcome_blocks(view: RequestView, *, with_report: bool = True) -> list[Block]:
    sign = _SIGNS.get(view.request.status, "⚪")
    blocks = [section(mrkdwn(f"{sign} " + "\n".join(wording.standing(view))))]
    if view.decision and view.decision.reason:
        blocks.append(section(plain(f"Reason: {view.decision.reason}")))
    if view.decision and view.decision.response:
        blocks += field_blocks(view.decision.response, RESPONSE_BUDGET)
    remarks = [view.request.note, view.request.report if with_report else None]
    return blocks + [section(plain(remark, MAX_REMARK)) for remark in remarks if remark]


def result(view: RunView) -> Content:
    """What the person who asked is told."""
    run, latest = view.run, view.latest
    headline = latest.question.headline if latest else run.workflow
    decided = wording.standing(latest) if latest else []
    news = wording.trouble(run) or run.report or f"The run is {run.status}."
    blocks = [
        header(headline),
        *(outcome_blocks(latest, with_report=False) if latest and decided else []),
        section(plain(news)),
        context(plain(run.id)),
    ]
    verb = f" {latest.request.status}." if latest and decided else ":"
    return Content(f"{clip(headline, 200)} ({run.id}){verb} {news}", blocks)


def field_blocks(fields: Mapping[str, Any], budget: int = FIELDS_BUDGET) -> list[Block]:
    """Short values sit beside their labels, and long ones under them. Cuts are marked."""
    shown = {label: as_text(fields[label]) for label in list(fields)[:MAX_FIELDS]}
    long_ones = sum(not _is_short(text) for text in shown.values())
    room = min(MAX_VALUE, (budget - SHORT_VALUE * len(shown)) // max(long_ones, 1))
    blocks: list[Block] = []
    for label, text in shown.items():
        name = mrkdwn(f"*{escape(clip(' '.join(label.split()) or '(no name)', MAX_LABEL))}*")
        if not _is_short(text):
            blocks += [section(name), section(plain(text, room))]
        elif blocks and 0 < len(blocks[-1].get("fields", ())) < 2 * PAIRS_PER_SECTION:
            blocks[-1]["fields"] += [name, plain(text)]
        else:
            blocks.append({"type": "section", "fields": [name, plain(text)]})
    if len(fields) > len(shown):
        blocks.append(context(plain(f"… and {len(fields) - len(shown)} more")))
    return blocks


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value if value.strip() else "(empty)"
    return json.dumps(value, ensure_ascii=False)


def _is_short(text: str) -> bool:
    return len(text) <= SHORT_VALUE and "\n" not in text
