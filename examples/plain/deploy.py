"""A deploy that asks twice with LangGraph's own `interrupt()`: whether to, and at what size."""

from typing import Literal, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import interrupt
from pydantic import BaseModel, Field


class Deploy(TypedDict, total=False):
    service: str
    approved: bool
    outcome: str


class Rollout(BaseModel):
    replicas: int = Field(default=2, ge=1, le=20)
    region: Literal["eu", "us"] = "eu"


def review(deploy: Deploy) -> Deploy:
    if interrupt({"question": "Deploy it?", "Service": deploy["service"]}):
        return {"approved": True}
    return {"approved": False, "outcome": f"{deploy['service']} was not deployed."}


def roll_out(deploy: Deploy) -> Deploy:
    rollout = interrupt(f"How should {deploy['service']} run?", response_schema=Rollout)
    return {"outcome": f"{deploy['service']} runs {rollout.replicas} times in {rollout.region}."}


graph = (
    StateGraph(Deploy)
    .add_node(review)
    .add_node(roll_out)
    .add_edge(START, "review")
    .add_conditional_edges("review", lambda deploy: "roll_out" if deploy["approved"] else END)
    .compile()
)
