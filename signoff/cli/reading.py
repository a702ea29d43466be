"""`status` and `list`. They need the database, and no config."""

import json
import textwrap
from dataclasses import dataclass
from typing import Annotated

import typer

from signoff.bot import status as words
from signoff.bot.markup import as_plain, clip
from signoff.cli.invocation import AsJson, RunId, ready_database, run, show
from signoff.documents import Document, run_documents
from signoff.settings.config import read_config
from signoff.settings.environment import read_environment
from signoff.store import runs, upkeep, workers
from signoff.store.database import Database
from signoff.store.rows import Connection
from signoff.workflow.clock import now
from signoff.workflow.masking import masked
from signoff.workflow.policy import Policy
from signoff.workflow.values import as_text
from signoff.workflow.views import RequestView, find_run, view_run, view_runs

MAX_VALUES_SHOWN = 2000


@dataclass(frozen=True)
class Standing:
    document: Document
    text: str
    failed: bool = False


def status(id: RunId, as_json: AsJson = False) -> None:
    async def read() -> Standing:
        env = read_environment()
        has_config = not as_json and env.signoff_config.exists()
        policy = read_config(env.signoff_config).policy if has_config else None
        async with _reader(await ready_database(env)) as db, db.snapshot() as conn:
            return await read_standing(conn, id, policy)

    standing = run(read())
    show(standing.document, standing.text, as_json)


def list_runs(
    only_open: Annotated[bool, typer.Option("--open", help="Leave out runs that ended.")] = False,
    stuck: Annotated[bool, typer.Option("--stuck", help="Only runs that need someone.")] = False,
    limit: Annotated[int, typer.Option(min=1, help="How many to list.")] = 1000,
    as_json: AsJson = False,
) -> None:
    async def read() -> list[Document]:
        async with _reader(await ready_database(read_environment())) as db, db.snapshot() as conn:
            if stuck:
                found = await upkeep.stuck(conn, now(), limit)
            else:
                found = await runs.latest(
                    conn, runs.OPEN + (() if only_open else runs.ENDED), limit
                )
            return await run_documents(conn, await view_runs(conn, found))

    documents = run(read())
    show(documents, _table(documents), as_json)
    if len(documents) == limit:
        typer.echo(f"These are the newest {limit:,}. A higher --limit shows more.", err=True)


async def read_standing(conn: Connection, id: str, policy: Policy | None) -> Standing:
    view = await view_run(conn, await find_run(conn, id))
    (document,) = await run_documents(conn, [view])
    steps = words.progress(view, policy, has_worker=bool(await workers.alive(conn)))
    lines = [
        f"{view.run.id} ({view.run.workflow}) is {view.run.status}.",
        *(line for request in view.requests for line in _request_lines(request)),
        *map(as_plain, steps),
        *words.remarks_on(view, private=True),
        *(f"{key:<12}  {_brief(document[key])}" for key in ("graph_values", "business")),
    ]
    return Standing(document, "\n".join(lines))


def _request_lines(view: RequestView) -> list[str]:
    """Whoever votes from here must see what a card would show them."""
    fields = view.shown.all_fields.items() if view.is_open else ()
    details = [f"{label}: {as_text(value)}" for label, value in fields] + [view.request.note]
    return [
        f"  {view.request.id}  {view.request.status}  {view.shown.headline}",
        *(textwrap.indent(clip(detail, MAX_VALUES_SHOWN), "    ") for detail in details if detail),
    ]


def _reader(url: str) -> Database:
    return Database(url, name="signoff cli", size=1)


def _brief(value: object) -> str:
    text = json.dumps(masked(value), ensure_ascii=False)
    return text if len(text) <= MAX_VALUES_SHOWN else f"{text[:MAX_VALUES_SHOWN]}… (see --json)"


def _table(documents: list[Document]) -> str:
    if not documents:
        return "There are no runs to list."
    rows = [("ID", "WORKFLOW", "STATUS", "BUSINESS", "STARTED", "ASKS")] + [
        (
            run["id"],
            run["workflow"],
            run["status"],
            run["business"]["status"] if run["business"] else "",
            run["created_at"][:16].replace("T", " "),
            " ".join(run["requests"][-1]["title"].split())[:80] if run["requests"] else "",
        )
        for run in documents
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
