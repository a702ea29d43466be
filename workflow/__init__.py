"""Everything that knows LangGraph or approval rules. Nothing here imports Slack."""
