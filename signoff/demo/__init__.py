"""Signoff on one machine: a local Postgres, a Slack stand-in and the story played on them."""
