"""The HTTP API, for programs that start and follow runs. No route votes."""
