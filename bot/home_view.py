"""The Home tab, and the form that approves a page of it. Pure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from signoff.bot import cards, modals, status, wording
from signoff.bot.markup import (
    Action,
    Block,
    actions,
    button,
    clip,
    context,
    header,
    mrkdwn,
    plain,
    section,
)
from signoff.bot.payloads import Origin
from signoff.workflow.money import Money
from signoff.workflow.values import as_text
from signoff.workflow.views import RequestView, RunView

# Four blocks each, with the two lists below them, stay under Slack's hundred.
PAGE_SIZE = 15
LIST_LENGTH = 8
MAX_COUNTED = 1000
MAX_LINE = 300
MAX_REQUEST = 1500


@dataclass(frozen=True)
class Inbox:
    page: int
    total: int  # counted to one past MAX_COUNTED, or past the page
    waiting: Sequence[RequestView]
    own: Sequence[RunView]
    business: Mapping[str, str]
    decided: Sequence[RequestView]


def home(inbox: Inbox, notice: Sequence[Block] = ()) -> Block:
    count = f"{MAX_COUNTED:,}+" if inbox.total > MAX_COUNTED else f"{inbox.total:,}"
    blocks = [*notice, header(f"Waiting for you: {count}")]
    for view in inbox.waiting:
        blocks += _request(view)
    if not inbox.waiting:
        blocks.append(section(plain("Nothing needs your decision.")))
    blocks += [{"type": "divider"}, actions(_page_buttons(inbox))]
    if inbox.own:
        blocks.append(header("Your requests"))
        blocks += [section(plain(status.one_line(view, inbox.business))) for view in inbox.own]
    if inbox.decided:
        blocks.append(header("Your recent decisions"))
        blocks += [section(plain(_decided_line(view))) for view in inbox.decided]
    return page(blocks, inbox.page)


def page(blocks: Sequence[Block], number: int = 0) -> Block:
    return {"type": "home", "blocks": list(blocks), "private_metadata": str(number)}


def approve_these(views: Sequence[RequestView], origin: Origin) -> Block:
    """It carries the ids that it shows, so nothing that opens meanwhile is approved with them."""
    totals: dict[tuple[str, bool], Money] = {}
    for view in views:
        if amount := view.question.amount:
            kind = (amount.currency, view.question.test)
            totals[kind] = totals.get(kind, Money(0, amount.currency)) + amount
    sums = " and ".join(f"{total}{' (TEST)' * test}" for (_, test), total in totals.items())
    count = f"{len(views)} request{'s' * (len(views) > 1)}"
    blocks = [
        header(f"{count}, {sums} in all" if sums else count),
        *(section(plain(f"{v.run.id} · {clip(v.shown.headline, 200)}")) for v in views),
    ]
    origin = origin.model_copy(update={"request_ids": [view.request.id for view in views]})
    return modals.form(
        modals.Form.APPROVE_THESE, "Approve these", f"Approve {len(views)}", blocks, origin
    )


def _request(view: RequestView) -> list[Block]:
    details = [f"{label}: {as_text(value)}" for label, value in view.shown.all_fields.items()]
    lines = [view.shown.headline, *details]
    shown = plain("\n".join(clip(line, MAX_LINE) for line in lines), MAX_REQUEST)
    return [
        {"type": "divider"},
        section(shown),
        context(plain(view.run.id), mrkdwn(wording.tally(view) + wording.asked(view))),
        cards.buttons(view, is_cut=shown["text"] != "\n".join(lines)),
    ]


def _page_buttons(inbox: Inbox) -> list[Block]:
    ids = [view.request.id for view in inbox.waiting if "approve" in view.question.choices]
    buttons = []
    if len(ids) > 1:
        buttons.append(button(Action.APPROVE_THESE, f"Approve these {len(ids)}", ",".join(ids)))
    if inbox.page > 0:
        buttons.append(button(Action.PREVIOUS_PAGE, "Previous", str(inbox.page - 1)))
    if inbox.total > (inbox.page + 1) * PAGE_SIZE:
        buttons.append(button(Action.NEXT_PAGE, "Next", str(inbox.page + 1)))
    return [*buttons, button(Action.REFRESH, "Refresh", str(inbox.page))]


def _decided_line(view: RequestView) -> str:
    state = "waiting for others" if view.is_open else view.request.status
    return f"{view.run.id} · {state} · {clip(view.shown.headline, 150)}"
