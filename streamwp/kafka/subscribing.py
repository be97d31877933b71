"""Reading committed updates, from a chosen start or from where a group left off."""

import logging
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import CommitFailedError, IllegalStateError
from msgspec.structs import replace

from streamwp.game.selection import Selection
from streamwp.kafka.connection import Cluster, briefly
from streamwp.kafka.starts import Start, Window, window
from streamwp.kafka.topics import open_topics
from streamwp.messages.codec import decode_update
from streamwp.messages.updates import Update

logger = logging.getLogger(__name__)

_BATCH_RECORDS = 2_000
_Offsets = dict[TopicPartition, int]


class Subscription:
    """An update counts as handled once it is marked so, or the next batch is asked for.

    Outages need nothing here: the consumer keeps its positions and reconnects by itself.
    """

    def __init__(
        self,
        consumer: AIOKafkaConsumer,
        windows: dict[TopicPartition, Window],
        selection: Selection,
        in_group: bool,
    ) -> None:
        self._consumer, self._windows = consumer, defaultdict(Window, windows)
        self._selection, self._in_group = selection, in_group
        self._fetched: _Offsets = {}
        self._unsaved: _Offsets = {}

    async def next_batch(self) -> list[tuple[ConsumerRecord, Update]]:
        batch: list[tuple[ConsumerRecord, Update]] = []
        while not batch:
            self._unsaved |= self._fetched
            await self.save()
            fetched = await self._consumer.getmany(timeout_ms=1000, max_records=_BATCH_RECORDS)
            self._fetched = {at: records[-1].offset + 1 for at, records in fetched.items()}
            for at, records in fetched.items():
                wanted = filter(self._windows[at].includes, records)
                batch += [(record, update) for record in wanted if (update := self._read(record))]
        return batch

    def mark_handled(self, record: ConsumerRecord) -> None:
        self._unsaved[TopicPartition(record.topic, record.partition)] = record.offset + 1

    async def save(self) -> None:
        if not (self._in_group and self._unsaved):
            return
        # A rebalance rewinds to the last offsets saved, which may not be these.
        for at, offset in self._unsaved.items():
            self._windows[at] = replace(self._windows[at], first=offset)
        with suppress(CommitFailedError, IllegalStateError):
            await self._consumer.commit(self._unsaved)
        self._unsaved = {}

    def _read(self, record: ConsumerRecord) -> Update | None:
        try:
            update = decode_update(record.value or b"")
        except (ValueError, RecursionError) as error:
            place = f"{record.topic}, partition {record.partition}, offset {record.offset}"
            logger.warning("%s, is not an update: %s", place, error)
            return None
        return update if self._selection.includes(update.game, update.home, update.away) else None


@asynccontextmanager
async def subscription(
    cluster: Cluster, start: Start, group: str | None, selection: Selection
) -> AsyncIterator[Subscription]:
    topic = (await open_topics(cluster, "probabilities"))["probabilities"]
    async with cluster.scanner(group_id=group) as scout:
        windows = {
            at: await window(scout, at, start)
            for at in topic.partitions
            if group is None or await scout.committed(at) is None
        }
        if group and windows:
            # Saving the start now leaves no gap if the subscriber stops before its first update.
            scout.assign(topic.partitions)
            with suppress(CommitFailedError):  # Another member got there first.
                await scout.commit({at: found.first for at, found in windows.items()})

    async with cluster.member(group) if group else cluster.consumer() as consumer:
        if group:
            consumer.subscribe([topic.name])
        else:
            consumer.assign(topic.partitions)
            for at, found in windows.items():
                consumer.seek(at, found.first)
        updates = Subscription(consumer, windows, selection, in_group=bool(group))
        try:
            yield updates
        finally:
            await briefly(updates.save())
