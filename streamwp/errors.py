"""The errors that a user can cause. The command line shows each as one line."""


class StreamwpError(Exception):
    """Something that the user can put right; the message names the place and the cause."""


class RejectedEventError(StreamwpError):
    """One event cannot be accepted. Nothing has changed, and later events are unaffected."""
