"""LangChain's own agent and middleware. It needs the package and the key of its model's maker."""

import os

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware


def look_up_customer(name: str) -> str:
    """Find a customer's plan."""
    return f"{name} is on the Team plan."


def grant_credit(customer: str, amount: int) -> str:
    """Add credits to a customer's account."""
    return f"{customer} was granted {amount} credits."


def close_account(customer: str) -> str:
    """Close a customer's account for good."""
    return f"The account of {customer} is closed."


agent = create_agent(
    os.environ.get("ASSISTANT_MODEL", "openai:gpt-5"),
    tools=[look_up_customer, grant_credit, close_account],
    middleware=[
        HumanInTheLoopMiddleware(
            {"grant_credit": True, "close_account": {"allowed_decisions": ["approve", "reject"]}}
        )
    ],
)
