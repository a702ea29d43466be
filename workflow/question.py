"""What a request asks, in the form in which it is shown and stored."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Any

from signoff.store.records import Choice
from signoff.workflow.forms import Form
from signoff.workflow.money import Money
from signoff.workflow.stored import Stored


@dataclass(frozen=True)
class Question(Stored):
    title: str
    fields: dict[str, Any] = field(default_factory=dict)
    amount: Money | None = None
    already: Money | None = None
    tool: str | None = None
    key: str | None = None
    basis: str | None = None
    test: bool = False
    choices: tuple[Choice, ...] = ("approve", "reject")
    labels: dict[str, str] = field(default_factory=dict)  # for choices whose names would mislead
    response_schema: dict[str, Any] | None = None  # of an object: the form behind "respond"

    def label(self, choice: str) -> str:
        return self.labels.get(choice, choice.capitalize())

    @property
    def response_form(self) -> Form:
        schema = self.response_schema or {}
        return Form.of(schema, {}, list(schema.get("properties", ())))

    @property
    def headline(self) -> str:
        """The question on one line, with the money first."""
        parts = ["TEST" if self.test else None, self.amount, self.title]
        return " · ".join(str(part) for part in parts if part)


def digest_of(payload: Any) -> str:
    """Tells one JSON payload from another: interrupt ids recur, so an id alone does not."""
    return hashlib.sha256(json.dumps(payload, sort_keys=True).encode()).hexdigest()[:32]
