"""Wires sources, engine and views together, for Python callers and the command line."""
