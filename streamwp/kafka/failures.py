"""Which of Kafka's failures are waited out, and which end the command."""

import asyncio
import logging
import random
import time
from collections.abc import Awaitable, Callable

from aiokafka import errors

logger = logging.getLogger(__name__)

PASSING = (errors.KafkaError, OSError)
_LASTING = (
    errors.ClusterAuthorizationFailedError,
    errors.GroupAuthorizationFailedError,
    errors.TopicAuthorizationFailedError,
    errors.TransactionalIdAuthorizationFailed,
    errors.IncompatibleBrokerVersion,
    errors.InconsistentGroupProtocolError,
    errors.InvalidGroupIdError,
    errors.InvalidSessionTimeoutError,
    errors.InvalidTransactionTimeout,
    errors.MessageSizeTooLargeError,
    errors.RecordListTooLargeError,
    errors.UnsupportedCodecError,
)
_FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 5


def describe(error: BaseException) -> str:
    return "no answer in time" if isinstance(error, TimeoutError) else str(_lasting(error) or error)


async def persist(job: Callable[[], Awaitable[None]], name: str) -> None:
    """Run `job` to its end, starting it afresh, with back-off, after each failure that may pass."""
    pause = _FIRST_PAUSE_SECONDS
    while True:
        began = time.monotonic()
        try:
            return await job()
        except PASSING as error:
            if _lasting(error):
                raise
            if time.monotonic() - began > 2 * _LONGEST_PAUSE_SECONDS:
                pause = _FIRST_PAUSE_SECONDS
            logger.warning("%s: %s; trying again in %.1f s", name, describe(error), pause)
        await asyncio.sleep(pause * random.uniform(0.8, 1.2))
        pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)


def _lasting(error: BaseException | None) -> BaseException | None:
    """The cause that no retry can mend, if any; aiokafka wraps some in a plain KafkaError."""
    while error and not isinstance(error, _LASTING):
        error = error.__cause__
    return error
