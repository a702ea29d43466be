"""Graphs that the stories host."""
