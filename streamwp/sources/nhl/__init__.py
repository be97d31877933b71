"""The NHL API: its responses, a client, and following games live."""
