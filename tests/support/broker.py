"""A real, single-node Apache Kafka on loopback. `python -m tests.support.broker` runs one."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from tests.support.data import unavailable

VERSION = "4.1.0"
JARS = Path(__file__).parents[2] / ".cache" / f"kafka-{VERSION}"
CLUSTER_ID = "c3RyZWFtd3AtYnJva2VyMQ"
NEEDS = "a Kafka broker needs Docker, or Java 17 and Maven"

ONE_NODE = {
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 1,
    "log.cleaner.dedupe.buffer.size": 8 << 20,
}
QUICK_GROUPS = {"group.initial.rebalance.delay.ms": 0, "group.min.session.timeout.ms": 500}


def has_jars():
    return bool(shutil.which("java") and (JARS.is_dir() or shutil.which("mvn")))


def has_docker():
    docker = shutil.which("docker")
    return bool(docker) and subprocess.run([docker, "info"], capture_output=True).returncode == 0


def java(main_class, *arguments, options=("-XX:TieredStopAtLevel=1",)):
    """The command that runs one of Kafka's classes. The jars are fetched on first use."""
    if not has_jars():
        unavailable("Kafka's own jars need Java 17 and Maven")
    if not JARS.is_dir():
        _fetch_jars()
    logging = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
    return ["java", *options, logging, "-cp", f"{JARS}/*", main_class, *map(str, arguments)]


def _fetch_jars():
    JARS.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=JARS.parent) as draft:
        pom = shutil.copy(Path(__file__).with_name("broker_pom.xml"), draft)
        goal = ["dependency:copy-dependencies", f"-Dkafka.version={VERSION}"]
        subprocess.run(["mvn", "-q", "-B", "-f", pom, *goal], check=True)
        with suppress(OSError):  # Another test process may have got there first.
            Path(draft, "target", "dependency").rename(JARS)


def free_ports(count):
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in held]


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Broker:
    """Kafka from Apache's jars. It can be killed, and started again on the same data.

    `secure` names further listeners by their protocol; `addresses` then has one for each.
    """

    def __init__(self, port=None, properties=QUICK_GROUPS, secure=(), format_options=()):
        spare, controller, *others = free_ports(2 + len(secure))
        self._port = port or spare
        ports = {"PLAINTEXT": self._port, **dict(zip(secure, others, strict=True))}
        self.addresses = {name: f"127.0.0.1:{number}" for name, number in ports.items()}
        self.address = self.addresses["PLAINTEXT"]
        self._format = java("kafka.tools.StorageTool", "format", "-t", CLUSTER_ID, *format_options)
        self._folder = Path(tempfile.mkdtemp(prefix="streamwp-kafka-"))
        self._config = self._folder / "server.properties"
        listeners = ",".join(f"{name}://{address}" for name, address in self.addresses.items())
        protocols = ",".join(f"{name}:{name}" for name in ports)
        properties = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@127.0.0.1:{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"{listeners},CONTROLLER://127.0.0.1:{controller}",
            "listener.security.protocol.map": f"{protocols},CONTROLLER:PLAINTEXT",
            "advertised.listeners": listeners,
            "log.dirs": self._folder / "data",
            **ONE_NODE,
            **properties,
        }
        self._config.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))

    def __enter__(self):
        subprocess.run([*self._format, "-c", self._config], check=True, stdout=subprocess.DEVNULL)
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self._folder)

    def start(self):
        log = self._folder / "broker.log"
        options = ["-Xms512m", "-Xmx1g", "-XX:TieredStopAtLevel=1"]
        with log.open("w") as output:
            command = java("kafka.Kafka", self._config, options=options)
            self._process = subprocess.Popen(command, stdout=output, stderr=output)
        deadline = time.monotonic() + 120
        while not _is_listening(self._port):
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"Kafka did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.1)

    def kill(self):
        self._process.kill()
        self._process.wait()


@contextmanager
def _container(port):
    from testcontainers.kafka import KafkaContainer

    container = KafkaContainer().with_kraft()
    container.with_bind_ports(container.port, ("127.0.0.1", port or free_ports(1)[0]))
    for key, value in (ONE_NODE | QUICK_GROUPS).items():
        container.with_env(f"KAFKA_{key.upper().replace('.', '_')}", str(value))
    with container:
        yield container.get_bootstrap_server()


@contextmanager
def any_broker(port=None):
    """The address of STREAMWP_TEST_BROKERS, else of a container, else of the jars, else None."""
    if named := os.environ.get("STREAMWP_TEST_BROKERS"):
        yield named
    elif has_docker():
        with _container(port) as address:
            yield address
    elif has_jars():
        with Broker(port) as broker:
            yield broker.address
    else:
        yield None


def main(port=9092):
    if _is_listening(port):
        sys.exit(f"127.0.0.1:{port} is already in use")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), any_broker(port) as address:
        if address is None:
            sys.exit(NEEDS)
        print(f"Kafka is on {address}. Ctrl-C stops it and deletes its data.", flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
