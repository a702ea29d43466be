"""Gathers a folder of sources, writes a report on a topic, and publishes it if a person agrees."""

import hashlib
import re
from pathlib import Path
from typing import Any, Self, TypedDict

from langchain.chat_models import init_chat_model
from langchain_core.language_models import BaseChatModel
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import RetryPolicy
from pydantic import BaseModel, ConfigDict, model_validator

from signoff import ask, once, report

HERE = Path(__file__).parent
MAX_SOURCE_BYTES = 100_000
PROMPT = (
    "Write a short report in Markdown on the topic, from these sources alone. "
    "Name the source of each claim, and say what the sources leave open."
)


class Context(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model: str
    model_options: dict[str, Any] = {}
    sources: Path = Path("sources")
    publish_to: Path = Path("published")

    def chat(self) -> BaseChatModel:
        chat: BaseChatModel = init_chat_model(self.model, **self.model_options)
        return chat

    @model_validator(mode="after")
    def _has_a_model(self) -> Self:
        try:
            self.chat()
        except Exception as error:  # a missing package or key
            raise ValueError(f"the model {self.model!r} cannot be used. {error}") from None
        return self


class Topic(TypedDict):
    topic: str


class Research(TypedDict, total=False):
    topic: str
    sources: dict[str, str]
    failed_sources: dict[str, str]  # each with what went wrong
    report: str
    truncated: bool  # it ended short of publishing
    publish_result: dict[str, Any]


def gather(state: Research, runtime: Runtime[Context]) -> Research:
    if not str(state.get("topic") or "").strip():
        raise ValueError('The input needs a "topic".')
    folder = HERE / runtime.context.sources
    sources, failed = {}, {}
    for path in sorted(folder.iterdir()):
        if path.is_dir() or path.name.startswith("."):
            continue
        try:
            sources[path.name] = _read(path)
        except OSError as error:
            failed[path.name] = error.strerror or "it could not be read"
        except ValueError as error:
            failed[path.name] = str(error)
    if not sources:
        report(f"Nothing was written: no source could be read.{_declared(failed)}")
    return {
        "sources": sources,
        "failed_sources": failed,
        "report": "",
        "truncated": not sources,
        "publish_result": {"published": False, "rejected": False},
    }


async def write(state: Research, runtime: Runtime[Context]) -> Research:
    sources = "".join(f"\n\n## {name}\n{text}" for name, text in state["sources"].items())
    messages = [("system", PROMPT), ("user", f"Topic: {state['topic']}{sources}")]
    draft = (await runtime.context.chat().ainvoke(messages)).text.replace("\0", "").strip()
    if not draft:
        raise ValueError("The model wrote nothing.")
    # Added here and not left to the model, which might leave it out.
    return {"report": draft + _declared(state["failed_sources"])}


def publish(state: Research, runtime: Runtime[Context]) -> Research:
    # Nothing above `ask` may act: this node runs again from here when the answer arrives.
    slug = re.sub(r"\W+", "-", str(state["topic"]).lower())[:40].strip("-") or "report"
    digest = hashlib.sha256(state["report"].encode()).hexdigest()[:16]
    target = runtime.context.publish_to / f"{slug}-{digest}.md"
    fields = {"Topic": state["topic"], "To": str(target), "Report": state["report"]}
    if state["failed_sources"]:
        fields = {"Failed sources": ", ".join(state["failed_sources"])} | fields
    # The key holds the draft's digest, so first_only skips this very draft and no other.
    decision = ask("Publish the report?", fields=fields, key=str(target))

    if not decision.approved:
        report("Not published. The report is kept with the run.")
        result = {
            "published": False,
            "rejected": decision.outcome == "rejected",
            "outcome": decision.outcome,
            "reason": decision.reason,
        }
        return {"truncated": True, "publish_result": result}

    # The same text to the same file is harmless to repeat, so a crash need not trouble a person.
    once.sync(decision.id, _save, HERE / target, state["report"], idempotent=True)
    report(f"Published to {target}")
    return {"publish_result": {"published": True, "rejected": False, "path": str(target)}}


def _read(path: Path) -> str:
    if path.stat().st_size > MAX_SOURCE_BYTES:
        raise ValueError(f"it is over {MAX_SOURCE_BYTES:,} bytes")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text") from None
    if not text.strip():
        raise ValueError("it is empty")
    return text


def _declared(failed: dict[str, str]) -> str:
    lines = "".join(f"\n- {name}: {why}" for name, why in failed.items())
    return f"\n\nSources that could not be read:{lines}" if failed else ""


def _save(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Renamed into place, so that a reader never finds half a report.
    partial = path.with_name(f".{path.name}.partial")
    partial.write_text(f"{text}\n", encoding="utf-8")
    partial.replace(path)


def _may_pass(error: Exception) -> bool:
    return bool(getattr(error, "is_retryable", False))


graph = (
    StateGraph(Research, Context, input_schema=Topic)
    .add_node(gather)
    .add_node(write, retry_policy=RetryPolicy(max_attempts=5, retry_on=_may_pass))
    .add_node(publish)
    .add_edge(START, "gather")
    .add_conditional_edges("gather", lambda state: "write" if state["sources"] else END)
    .add_edge("write", "publish")
    .compile()
)
