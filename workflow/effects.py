"""The ledger of effects: claim an attempt, commit, make the call, commit what came of it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from signoff.store import attempts, audit
from signoff.store.records import Attempt, AttemptOutcome
from signoff.store.rows import Connection
from signoff.workflow.clock import now


def idempotency_key(decision_id: str, name: str) -> str:
    """The same for every attempt, in every process."""
    return f"signoff-{name}-{decision_id}"


def in_doubt(earlier: Sequence[Attempt]) -> bool:
    """Whether one of these may have happened. An attempt with no outcome may have."""
    return any(attempt.outcome in (None, "unknown") for attempt in earlier)


def sent(earlier: Sequence[Attempt]) -> list[Attempt]:
    """Without those that the other side is known to have turned away unread."""
    return [attempt for attempt in earlier if attempt.outcome != "deferred"]


def first_sent(earlier: Sequence[Attempt]) -> datetime:
    return sent(earlier)[0].started_at


async def claim(
    conn: Connection, run_id: str, decision_id: str, name: str, earlier: Sequence[Attempt]
) -> Attempt | None:
    """The attempt after `earlier`, or None if someone else has it. The run must be locked."""
    attempt = Attempt(decision_id, name, len(earlier) + 1, now())
    if not await attempts.add(conn, attempt):
        return None
    await _audit(conn, "effect_attempted", run_id, attempt)
    return attempt


async def record(
    conn: Connection, run_id: str, attempt: Attempt, outcome: AttemptOutcome, result: Any = None
) -> None:
    await attempts.end(conn, attempt, outcome, result, now())
    await _audit(conn, f"effect_{outcome}", run_id, attempt)


async def _audit(conn: Connection, event: str, run_id: str, attempt: Attempt) -> None:
    await audit.add(
        conn,
        event,
        run_id,
        now(),
        decision_id=attempt.decision_id,
        effect=attempt.name,
        attempt=attempt.number,
    )
