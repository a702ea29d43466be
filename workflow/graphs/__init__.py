"""The graphs that ship with Signoff."""
