"""A polite client for the NHL API: one request at a time, and none that it need not make."""

import asyncio
import email.utils
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

import httpx
from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt, wait_exponential

from streamwp.errors import StreamwpError
from streamwp.sources.nhl.responses import MAX_RESPONSE_BYTES

Value = TypeVar("Value")

TIMEOUT_SECONDS = 10.0
MAX_RETRY_AFTER_SECONDS = 3600
# A longer Retry-After is still obeyed, but by failing at once instead of waiting in silence.
MAX_SILENT_WAIT_SECONDS = 60
_UNSTATED_RETRY_AFTER_SECONDS = 5
_REMEMBERED_REPLIES = 64


class NhlError(StreamwpError):
    """A request failed. If `transient` it may work soon; if `unreachable` no other would now."""

    def __init__(self, message: str, *, transient: bool = True, unreachable: bool = False) -> None:
        super().__init__(message)
        self.transient, self.unreachable = transient, unreachable


@dataclass(frozen=True)
class Reply(Generic[Value]):
    """`max_age` is how long the server says that asking again is pointless."""

    value: Value
    content: bytes
    etag: str | None
    max_age: float | None


class NhlClient:
    """An async context manager. A failure raises NhlError once `attempts` are used up."""

    def __init__(self, url: str, *, attempts: int = 3, timeout: float = TIMEOUT_SECONDS) -> None:
        try:
            base = httpx.URL(url)
            if base.scheme not in ("http", "https") or not base.host or (base.port or 0) > 65535:
                raise httpx.InvalidURL("it must look like https://HOST or http://HOST:PORT")
        except httpx.InvalidURL as error:
            raise StreamwpError(f"the NHL API's URL is not valid: {error}") from None
        # Messages name only the host, since the rest of a URL may hold a password.
        self._host = base.netloc.decode()
        try:
            self._http = httpx.AsyncClient(
                base_url=base.copy_with(path=base.path.rstrip("/").removesuffix("/v1")),
                headers={"User-Agent": "streamwp"},
                follow_redirects=True,
                max_redirects=5,
                timeout=None,
            )
        except (ImportError, ValueError, httpx.InvalidURL):
            raise StreamwpError("the proxy that the environment names cannot be used") from None
        self._attempts, self._timeout = attempts, timeout
        self._turn = asyncio.Lock()
        self._not_before = 0.0
        self._replies: dict[str, Reply[Any]] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._http.aclose()

    async def get(self, path: str, read: Callable[[bytes], Value]) -> Reply[Value]:
        """What `read` makes of a response. If it raises StreamwpError, the request has failed."""
        retrying = AsyncRetrying(
            retry=retry_if_exception(lambda error: isinstance(error, NhlError) and error.transient),
            stop=stop_after_attempt(self._attempts),
            wait=wait_exponential(0.5),
            reraise=True,
        )
        async with self._turn:
            reply: Reply[Value] = await retrying(self._attempt, path, read)
        self._replies.pop(path, None)
        self._replies[path] = reply
        if len(self._replies) > _REMEMBERED_REPLIES:
            del self._replies[next(iter(self._replies))]
        return reply

    async def _attempt(self, path: str, read: Callable[[bytes], Value]) -> Reply[Value]:
        pause = self._not_before - time.monotonic()
        if pause > MAX_SILENT_WAIT_SECONDS:
            message = f"{self._host} has asked for a pause of over {MAX_SILENT_WAIT_SECONDS} s"
            raise NhlError(message, transient=False, unreachable=True)
        await asyncio.sleep(pause)
        known = self._replies.get(path)
        response, content = await self._request(path, known.etag if known else None)
        max_age = _max_age(response.headers)
        if response.status_code == httpx.codes.NOT_MODIFIED and known:
            max_age = known.max_age if max_age is None else max_age
            return Reply(known.value, known.content, known.etag, max_age)
        if not response.is_success:
            raise self._refusal(path, response)
        try:
            value = known.value if known and known.content == content else read(content)
        except StreamwpError as error:
            raise NhlError(f"{self._host} gave a bad response to {path}: {error}") from None
        etag = response.headers.get("ETag", "")
        return Reply(value, content, etag if etag.isascii() else None, max_age)

    async def _request(self, path: str, etag: str | None) -> tuple[httpx.Response, bytes]:
        headers = {"If-None-Match": etag} if etag else {}
        content = bytearray()
        try:
            async with (
                asyncio.timeout(self._timeout),
                self._http.stream("GET", path, headers=headers) as response,
            ):
                async for block in response.aiter_bytes():
                    content += block
                    if len(content) > MAX_RESPONSE_BYTES:
                        limit = f"the limit of {MAX_RESPONSE_BYTES:,} bytes"
                        raise NhlError(f"the response to {path} is over {limit}", transient=False)
        except TimeoutError:
            raise NhlError(f"{self._host} did not answer within {self._timeout:g} s") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise NhlError(
                f"cannot reach the NHL API at {self._host}: {str(error) or type(error).__name__}",
                unreachable=isinstance(error, httpx.ConnectError),
            ) from None
        return response, bytes(content)

    def _refusal(self, path: str, response: httpx.Response) -> NhlError:
        status = response.status_code
        too_many = status == httpx.codes.TOO_MANY_REQUESTS
        pause = _retry_after(response.headers.get("Retry-After", ""))
        if pause is None:
            pause = _UNSTATED_RETRY_AFTER_SECONDS if too_many else 0
        self._not_before = time.monotonic() + min(pause, MAX_RETRY_AFTER_SECONDS)
        return NhlError(
            f"{self._host} answered {path} with {status} {httpx.codes.get_reason_phrase(status)}",
            transient=too_many or response.is_server_error,
            unreachable=too_many,
        )


def _max_age(headers: httpx.Headers) -> float | None:
    stated = re.search(r"max-age=(\d{1,9})", headers.get("Cache-Control", ""))
    return float(stated[1]) if stated else None


def _retry_after(text: str) -> float | None:
    if re.fullmatch(r"\d+(\.\d+)?", text):
        return float(text)
    with suppress(ValueError, OverflowError):
        return email.utils.parsedate_to_datetime(text).timestamp() - time.time()
    return None
