"""Kafka clients made from the settings, with safe defaults in place of aiokafka's."""

import asyncio
import logging
import os
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.conn import collect_hosts, create_conn
from aiokafka.errors import KafkaError, SaslAuthenticationFailed, UnsupportedSaslMechanismError
from aiokafka.helpers import create_ssl_context
from tenacity import (
    AsyncRetrying,
    retry_if_exception_type,
    stop_after_delay,
    wait_exponential,
)

from streamwp.errors import StreamwpError
from streamwp.kafka.failures import PASSING, describe
from streamwp.settings import Settings

BATCH_BYTES = 512 * 1024
TRANSACTION_SECONDS = 30
_CLOSE_SECONDS = 2

# aiokafka logs every retry as an error, ten times a second. What matters reaches us as exceptions.
logging.getLogger("aiokafka").setLevel(logging.CRITICAL)


class Cluster:
    """Makes clients. Each is a context manager whose exit cannot hang on a dead broker."""

    def __init__(self, settings: Settings) -> None:
        if not settings.brokers:
            raise StreamwpError("no Kafka brokers: give --brokers HOST:PORT or STREAMWP_BROKERS")
        self.settings = settings
        self._servers = [server.strip() for server in settings.brokers.split(",") if server.strip()]
        self._hosts = _hosts(self._servers)
        self._security = _security(settings)
        self._options = {"bootstrap_servers": self._servers, "client_id": "streamwp"}
        self._options |= self._security

    def consumer(self, **options: Any) -> AbstractAsyncContextManager[AIOKafkaConsumer]:
        consumer = AIOKafkaConsumer(
            isolation_level="read_committed",
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            **self._options | options,
        )
        return _running(consumer, consumer.stop)

    def member(self, group: str) -> AbstractAsyncContextManager[AIOKafkaConsumer]:
        """A consumer in a group, which gives up on it after `session_seconds` of silence."""
        session = round(1000 * self.settings.session_seconds)
        return self.consumer(
            group_id=group,
            session_timeout_ms=session,
            heartbeat_interval_ms=min(session // 4, 1000),
            request_timeout_ms=session + 30_000,
        )

    def producer(self, **options: Any) -> AbstractAsyncContextManager[AIOKafkaProducer]:
        defaults = {"compression_type": self.settings.compression, "max_batch_size": BATCH_BYTES}
        producer = AIOKafkaProducer(
            enable_idempotence=True,
            transaction_timeout_ms=1000 * TRANSACTION_SECONDS,
            **self._options | defaults | options,
        )
        return _running(producer, producer.stop)

    def admin(self) -> AbstractAsyncContextManager[AIOKafkaAdminClient]:
        admin = AIOKafkaAdminClient(**self._options)
        return _running(admin, admin.close)

    async def check(self) -> None:
        """Wait briefly for a broker to let us in, or say why none does, which aiokafka hides."""
        seconds = self.settings.connect_seconds
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(PASSING),
            wait=wait_exponential(0.1, max=1),
            stop=stop_after_delay(seconds),
            reraise=True,
        )
        try:
            await retrying(self.knock)
        except PASSING as error:
            raise StreamwpError(
                f"cannot reach Kafka at {self.settings.brokers} over"
                f" {self._security['security_protocol']}: {_cause(error)}"
            ) from error

    async def knock(self) -> None:
        """Connect once, to any broker. Raises StreamwpError if trying again would not help."""
        timeout = 1000 * self.settings.connect_seconds
        for host, port in self._hosts:
            try:
                link = await create_conn(host, port, request_timeout_ms=timeout, **self._security)
            except (SaslAuthenticationFailed, UnsupportedSaslMechanismError) as error:
                raise StreamwpError(
                    f"Kafka at {host}:{port} refused the {self.settings.sasl_mechanism} login of"
                    f" {self.settings.sasl_username!r}: check the name, password and mechanism"
                ) from error
            except ssl.SSLCertVerificationError as error:
                raise StreamwpError(
                    f"the certificate of {host}:{port} is not trusted: {error.verify_message}"
                ) from error
            except PASSING as error:
                failure = error
            else:
                await link.close()
                return
        raise failure


@asynccontextmanager
async def connected(settings: Settings) -> AsyncIterator[Cluster]:
    """A cluster that answers. Any Kafka failure that leaves the block does so as one line."""
    cluster = Cluster(settings)
    await cluster.check()
    try:
        yield cluster
    except (KafkaError, TimeoutError) as error:
        raise StreamwpError(f"Kafka at {settings.brokers}: {describe(error)}") from error


def _cause(error: Exception) -> str:
    if isinstance(error, ConnectionError) and error.errno:
        return os.strerror(error.errno)
    if isinstance(error, OSError):
        return describe(error)
    return "it hung up; check the port, security_protocol and any client certificate"


def _hosts(servers: list[str]) -> list[tuple[str, int]]:
    try:
        hosts = [(host, port) for host, port, _ in collect_hosts(servers)]
        if hosts and all(host.encode("idna") and 0 < port < 65536 for host, port in hosts):
            return hosts
    except ValueError:
        pass
    raise StreamwpError(f"brokers: expected HOST:PORT, got {','.join(servers)!r}")


def _security(settings: Settings) -> dict[str, Any]:
    """With no protocol named, a login or a certificate turns TLS on: no password goes in clear."""
    login = settings.sasl_username or settings.sasl_password
    certificate = settings.ssl_ca_file or settings.ssl_cert_file
    implied = "SASL_SSL" if login else "SSL" if certificate else "PLAINTEXT"
    protocol = settings.security_protocol or implied
    options: dict[str, Any] = {"security_protocol": protocol}
    if protocol.startswith("SASL"):
        if not (settings.sasl_username and settings.sasl_password):
            raise StreamwpError(f"{protocol} needs both sasl_username and sasl_password")
        options["sasl_mechanism"] = settings.sasl_mechanism
        options["sasl_plain_username"] = settings.sasl_username
        options["sasl_plain_password"] = settings.sasl_password.reveal()
    if protocol.endswith("SSL"):
        files = settings.ssl_ca_file, settings.ssl_cert_file, settings.ssl_key_file
        password = settings.ssl_key_password.reveal() if settings.ssl_key_password else ""
        try:
            options["ssl_context"] = create_ssl_context(
                cafile=files[0], certfile=files[1], keyfile=files[2], password=password
            )
        except OSError as error:
            names = ", ".join(str(file) for file in files if file)
            raise StreamwpError(f"cannot load {names} for TLS: {error.strerror}") from error
    return options


@asynccontextmanager
async def _running(
    client: Any, close: Callable[[], Coroutine[Any, Any, None]]
) -> AsyncIterator[Any]:
    try:
        await client.start()
        yield client
    finally:
        # Closing flushes, and so waits for the broker. If that is down, it ends in the background.
        await briefly(close())


async def briefly(work: Awaitable[object]) -> None:
    """Give some last work a moment, and ignore its failure."""
    outcome = asyncio.gather(work, return_exceptions=True)
    await asyncio.wait([outcome], timeout=_CLOSE_SECONDS)
