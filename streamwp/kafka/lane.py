"""One input partition at work, with a consumer, a producer and a journal of its own.

The transactional id names the partition, so starting a lane fences whoever had it before.
"""

import asyncio
import logging
import time
from contextlib import suppress

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer

from streamwp.kafka.connection import Cluster
from streamwp.kafka.failures import persist
from streamwp.kafka.journal import Entry, Journal, Progress
from streamwp.kafka.metrics import Metrics
from streamwp.kafka.partition import Partition, Scoring
from streamwp.kafka.topics import Kind, Topic

logger = logging.getLogger(__name__)

_STEP_RECORDS = 25
_FETCH_RECORDS = 1_000
_COMMIT_RECORDS = 4_000
# How long to compute before commits and heartbeats get a turn.
_SLICE_SECONDS = 0.004
# A transaction that begins before the broker has closed the last one costs a 20 ms back-off.
_COMMIT_GAP_SECONDS = 0.005
_STOP_SECONDS = 5


class Lane:
    """`committed` is the next input offset, or None while the games are being rebuilt."""

    def __init__(
        self,
        number: int,
        cluster: Cluster,
        topics: dict[Kind, Topic],
        member: AIOKafkaConsumer,
        scoring: Scoring,
        metrics: Metrics,
    ) -> None:
        self._number, self._cluster, self._member = number, cluster, member
        self._scoring, self._metrics = scoring, metrics
        self._at = {kind: topic.beside(number) for kind, topic in topics.items()}
        self._stopping = False
        self._slice_ends = self._waiting_since = 0.0
        self._taken = asyncio.Event()
        self.committed: int | None = None
        self.task = asyncio.create_task(persist(self._run, f"partition {number}"))

    async def stop(self, *, commit: bool) -> None:
        self._stopping = True
        if commit and self.committed is not None:
            await asyncio.wait([self.task], timeout=_STOP_SECONDS)
        self.task.cancel()
        await asyncio.gather(self.task, return_exceptions=True)
        self._metrics.forget(self._number)

    async def _run(self) -> None:
        if self._stopping:
            return
        name = f"{self._cluster.settings.namespace}.worker.{self._number}"
        try:
            async with (
                self._cluster.producer(transactional_id=name, retry_backoff_ms=20) as producer,
                self._cluster.consumer() as consumer,
            ):
                await self._take_over(producer, consumer)
                await self._follow(consumer)
        except BaseException:
            self.committed = None
            raise

    async def _take_over(self, producer: AIOKafkaProducer, consumer: AIOKafkaConsumer) -> None:
        began, events = time.monotonic(), self._at["events"]
        for kind in ("state", "probabilities", "rejected"):
            await producer.partitions_for(self._at[kind].topic)
        self._journal = Journal(self._cluster, producer, self._at["state"])
        # The group's offset trails the journal's, and counts only where there is no journal.
        total = await self._journal.recover() or Entry(
            Progress(await self._member.committed(events) or 0)
        )
        if total.games and total.progress.model != self._scoring.fingerprint:
            logger.warning(
                "partition %d: the model has changed; its %d games go on under the new one",
                *(self._number, len(total.games)),
            )
        partition = self._partition = Partition(self._scoring, self._cluster.settings)
        for _ in partition.rebuild(total):
            if time.monotonic() > self._slice_ends:
                await self._give_way()

        offset = partition.progress.offset
        first = (await consumer.beginning_offsets([events]))[events]
        if 0 < offset < first:
            logger.error(
                "partition %d: offsets %d to %d were deleted before any worker read them",
                *(self._number, offset, first - 1),
            )
        consumer.assign([events])
        consumer.seek(events, offset)
        self.committed = offset
        self._metrics.holding(self._number, partition)
        seconds = round(time.monotonic() - began, 3)
        games = partition.open_games + partition.finished_games
        logger.info(
            "partition %d: resumed at offset %d, with %d games rebuilt in %.2f s",
            *(self._number, offset, games, seconds),
            extra={"partition": self._number, "offset": offset, "games": games, "seconds": seconds},
        )

    async def _follow(self, consumer: AIOKafkaConsumer) -> None:
        """Process records while those before them are being committed."""
        partition, events = self._partition, self._at["events"]
        committing = asyncio.create_task(self._commit())
        try:
            while not self._stopping:
                fetched = await consumer.getmany(timeout_ms=200, max_records=_FETCH_RECORDS)
                records = fetched.get(events, [])
                for first in range(0, len(records), _STEP_RECORDS):
                    if not partition.output.records:
                        self._waiting_since = time.monotonic()
                    partition.process(records[first : first + _STEP_RECORDS])
                    if time.monotonic() > self._slice_ends:
                        await self._give_way()
                if committing.done():
                    committing.result()
                    if partition.output.records:
                        committing = asyncio.create_task(self._commit())
                    else:
                        self.committed = await consumer.position(events)
                elif partition.output.records >= _COMMIT_RECORDS:
                    self._taken.clear()
                    await self._taken.wait()
            await committing
            await self._commit()
        finally:
            committing.cancel()
            with suppress(Exception, asyncio.CancelledError):
                await committing

    async def _commit(self) -> None:
        """Commit until nothing is left."""
        partition = self._partition
        try:
            while partition.output.records:
                entry, output = partition.take()
                since = self._waiting_since
                self._taken.set()
                pairs = {"probabilities": output.updates, "rejected": output.rejects}
                outgoing = {at: pairs[kind] for kind, at in self._at.items() if pairs.get(kind)}
                await self._journal.commit(entry, outgoing)
                self.committed = entry.progress.offset
                self._metrics.committed(output, time.monotonic() - since)
                await asyncio.sleep(_COMMIT_GAP_SECONDS)
                await self._journal.trim(partition.held_bytes())
        finally:
            self._taken.set()

    async def _give_way(self) -> None:
        await asyncio.sleep(0)
        self._slice_ends = time.monotonic() + _SLICE_SECONDS
