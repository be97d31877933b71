"""Updates for people: terminal, plots, tables and web."""
