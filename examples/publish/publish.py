"""Asks before publishing a note. Signoff knows nothing of this graph but its name in the config."""

from pathlib import Path
from typing import TypedDict

from langgraph.graph import END, START, StateGraph

from signoff import ask, report


class Note(TypedDict, total=False):
    title: str
    path: str
    approved: bool


def review(note: Note) -> Note:
    # Nothing here may act: this node runs again when the answer arrives.
    decision = ask("Publish the note?", fields={"Title": note["title"], "To": note["path"]})
    return {"approved": decision.approved}


def publish(note: Note) -> Note:
    # Writing the same file again is harmless, so a crash just after this does no damage.
    Path(note["path"]).write_text(f"# {note['title']}\n", encoding="utf-8")
    report(f"Published to {note['path']}")
    return {}


graph = (
    StateGraph(Note)
    .add_node(review)
    .add_node(publish)
    .add_edge(START, "review")
    .add_conditional_edges("review", lambda note: "publish" if note["approved"] else END)
    .compile()
)
