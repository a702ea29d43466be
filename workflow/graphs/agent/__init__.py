"""The agent that ships, `signoff.agent`. It asks and acts as any user's graph would."""

try:
    from signoff.workflow.graphs.agent.nodes import graph
except ModuleNotFoundError as missing:
    raise ImportError(
        f"The agent needs {missing.name}. Install Signoff with its agent extra."
    ) from None

__all__ = ["graph"]
