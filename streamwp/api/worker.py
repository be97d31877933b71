"""The Kafka worker, with its model, strengths and metrics."""

from streamwp.kafka.connection import connected
from streamwp.kafka.metrics import serving
from streamwp.kafka.worker import Worker
from streamwp.models.catalogue import fingerprint, load_model
from streamwp.settings import Settings
from streamwp.strengths.defaults import load_strengths


async def run_worker(settings: Settings) -> None:
    """Turn events into updates until cancelled, then commit and leave the group."""
    async with connected(settings) as cluster:
        strengths = load_strengths(settings.strengths)
        worker = Worker(cluster, load_model(settings), fingerprint(settings), strengths)
        with serving(worker.metrics, settings.metrics_host, settings.metrics_port):
            await worker.run()
