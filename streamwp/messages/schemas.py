"""JSON Schemas, generated from the message classes."""

from typing import Any, Literal

import msgspec

from streamwp.messages.events import Event
from streamwp.messages.updates import Update


def json_schema(message: Literal["event", "update"]) -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **msgspec.json.schema(Event if message == "event" else Update),
    }
