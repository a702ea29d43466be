"""The environment, and signoff.toml."""
