"""The parts of Slack's payloads that we read. Everything else in them is ignored."""

import re
from typing import Annotated, Any

from pydantic import AliasPath, BaseModel, Field, Json, StringConstraints

from signoff.bot.markup import unescape

SlackId = Annotated[str, StringConstraints(pattern=r"^\w{1,64}$")]


class Sender(BaseModel):
    id: SlackId
    # The person's own workspace. The payload's `team` is ours, even when an outsider clicks.
    team_id: str | None = None


class Origin(BaseModel):
    """What a form needs to remember, since a submission says nothing of where it was opened."""

    request_id: str = ""
    request_ids: list[str] = []
    response_url: str | None = None
    home_page: int | None = None  # Home has no response_url; it is answered on the page itself


class Click(BaseModel):
    user: Sender
    trigger_id: str
    response_url: str | None = None
    value: str = Field(
        validation_alias=AliasPath("actions", 0, "value"), pattern=r"^[A-Za-z0-9_,]+$"
    )
    surface: str = Field("", validation_alias=AliasPath("view", "type"))
    view_id: str = Field("", validation_alias=AliasPath("view", "id"))
    page: str = Field("", validation_alias=AliasPath("view", "private_metadata"))

    @property
    def origin(self) -> Origin:
        page = int(self.page) if self.surface == "home" and self.page.isdecimal() else None
        return Origin(request_id=self.value, response_url=self.response_url, home_page=page)


class Submission(BaseModel):
    user: Sender
    view_id: str = Field(validation_alias=AliasPath("view", "id"))
    origin: Json[Origin] = Field(validation_alias=AliasPath("view", "private_metadata"))
    state: dict[str, dict[str, Any]] = Field(validation_alias=AliasPath("view", "state", "values"))

    @property
    def typed(self) -> dict[str, str]:
        """What is in each input, by its field's name."""
        return {
            name: (element.get("selected_option") or element).get("value") or ""
            for name, elements in self.state.items()
            for element in elements.values()
        }


class Command(BaseModel):
    user_id: SlackId
    text: str = ""
    trigger_id: str
    response_url: str

    @property
    def user(self) -> Sender:
        return Sender(id=self.user_id)

    @property
    def origin(self) -> Origin:
        return Origin(response_url=self.response_url)

    @property
    def line(self) -> str:
        """As it was typed. Slack wraps what it takes for a link, and escapes the rest."""
        return unescape(re.sub(r"<(?:https?|mailto|tel):[^<>]*>", _unlink, self.text))


def _unlink(link: re.Match[str]) -> str:
    address, _, label = link[0][1:-1].partition("|")
    # A label that is not just the address again would hide where the link leads.
    return label if label and address.endswith(label) else f"{label} {address}".strip()
