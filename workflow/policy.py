"""Which rule a request meets, and who may decide it. Pure: no clock, no database, no Slack."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import chain

from signoff.store.records import Actor, Choice, Door
from signoff.workflow.errors import Refused
from signoff.workflow.rules import Rule
from signoff.workflow.views import RequestView, RunView

USER_ID = re.compile("[UW][A-Z0-9]{1,30}")


class Refusal(StrEnum):
    UNVERIFIED = "unverified"
    OUTSIDER = "outsider"
    GUEST = "guest"
    BOT = "bot"
    DEACTIVATED = "deactivated"
    UNKNOWN_REQUEST = "unknown_request"
    OWN_REQUEST = "own_request"
    NOT_AN_APPROVER = "not_an_approver"
    ALREADY_SETTLED = "already_settled"
    NOT_OFFERED = "not_offered"


@dataclass(frozen=True)
class Voter:
    id: str
    door: Door
    barred: Refusal | None = None  # why they are not known to be a full member of the workspace

    @property
    def actor(self) -> Actor:
        return Actor(self.id, self.door)


@dataclass(frozen=True)
class Policy:
    rules: Sequence[Rule] = ()
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def rules_of(self, workflow: str) -> list[Rule]:
        if not (rules := [rule for rule in self.rules if rule.workflow == workflow]):
            raise Refused(
                f"No rule says who approves {workflow!r}. Add one to the config: "
                f'[[rules]] with workflow = "{workflow}" and its approvers.'
            )
        return rules

    def rule_for(self, workflow: str, requested_by: str | None) -> Rule:
        """The first rule that matches, provided that someone could approve under it."""
        rule = self.rules_of(workflow)[0]
        if not self.members(rule.approvers) - {requested_by}:
            raise Refused(
                "Nobody could approve this: whoever asks cannot approve, and "
                f"{rule.name} has no other approvers. Add one, or have someone else ask."
            )
        return rule

    def rule_for_inquiry(self, about: RequestView) -> Rule:
        """Who says what became of an effect, when only a person can find out."""
        return about.rule

    def members(self, names: Iterable[str]) -> set[str]:
        """Today's members. A group that no longer exists has none."""
        return {
            member
            for name in names
            for member in self.groups.get(name, [name] if USER_ID.fullmatch(name) else [])
        }

    def approvers(self, view: RequestView) -> set[str]:
        """The rule is fixed when a request opens, but who belongs to it counts at the click."""
        groups = [name for name in view.rule.approvers if name in self.groups]
        if any(USER_ID.fullmatch(name) for name in set(view.rule.approvers) - set(groups)):
            # People listed in the rule itself are a group with no name: today's rule lists it.
            today = (rule for rule in self.rules if rule.workflow == view.run.workflow)
            groups += next((rule.approvers for rule in today), ())
        return self.members(groups)

    def eligible(self, view: RequestView) -> set[str]:
        return self.approvers(view) - {view.run.requested_by}

    def refusal(self, view: RequestView, voter: Voter, choice: Choice) -> Refusal | None:
        """Why this person may not vote on this request, or None if they may."""
        if voter.barred:
            return voter.barred
        if voter.id == view.run.requested_by:
            return Refusal.OWN_REQUEST
        if voter.id not in self.approvers(view):
            return Refusal.NOT_AN_APPROVER
        if not view.is_open:
            return Refusal.ALREADY_SETTLED
        if choice not in view.question.choices:
            return Refusal.NOT_OFFERED
        return None

    def is_involved(self, view: RunView, person: str) -> bool:
        """The requester and the approvers may see a run's details, and cancel it."""
        if not view.requests:
            named = (rule.approvers for rule in self.rules if rule.workflow == view.run.workflow)
            return person == view.run.requested_by or person in self.members(chain(*named))
        return person == view.run.requested_by or any(
            person in self.approvers(request) for request in view.requests
        )
