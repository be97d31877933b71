"""Users' text, made safe for a terminal."""


def printable(text: str) -> str:
    """The text with control characters spelled out, so that none can move or recolour anything."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
