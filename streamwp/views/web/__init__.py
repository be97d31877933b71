"""The web page, and the JSON and server-sent events behind it."""
