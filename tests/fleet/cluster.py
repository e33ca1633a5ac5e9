"""A standalone Spark master and its workers, on loopback only."""

import os
import re
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress

from harness import run

LOOPBACK = "127.0.0.1"
WORKERS = 2
START_SECONDS = 180
# The daemons end by themselves even if the test is killed.
LIFE_SECONDS = 1500
SETTINGS = {
    "spark.master.rest.enabled": "false",
    "spark.ui.enabled": "false",
    "spark.driver.host": LOOPBACK,
    "spark.driver.bindAddress": LOOPBACK,
    "spark.executor.cores": 1,
    "spark.cores.max": WORKERS,
    "spark.scheduler.minRegisteredResourcesRatio": 1,
    "spark.sql.shuffle.partitions": WORKERS,
    "spark.sql.catalogImplementation": "in-memory",
}


def free_port():
    with socket.create_server((LOOPBACK, 0)) as server:
        return server.getsockname()[1]


@contextmanager
def process_group(command, log, **options):
    """Starts a command, and in the end kills it with all that it started."""
    with open(log, "w") as output:
        process = subprocess.Popen(
            ["timeout", "--signal=KILL", str(LIFE_SECONDS), *map(str, command)],
            stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True,
            **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class Cluster:
    def __init__(self, directory):
        self.directory = directory
        self.port = free_port()
        self.url = f"spark://{LOOPBACK}:{self.port}"
        self.daemons = {}
        self.environment = {
            "SPARK_CONF_DIR": str(directory),
            "SPARK_LOCAL_DIRS": str(directory),
            "SPARK_LOCAL_IP": LOOPBACK,
            "SPARK_LOCAL_HOSTNAME": LOOPBACK,
            "JAVA_TOOL_OPTIONS": f"-XX:TieredStopAtLevel=1 -Djava.io.tmpdir={directory}",
            "LC_ALL": "C.UTF-8",
        }
        (directory / "spark-defaults.conf").write_text(
            "".join(f"{k} {v}\n" for k, v in {**SETTINGS, "spark.master": self.url}.items()))

    def start(self, stack, name, kind, *words):
        command = ["spark-class", f"org.apache.spark.deploy.{kind.lower()}.{kind}",
                   "--host", LOOPBACK, "--webui-port", 0, *words]
        self.daemons[name] = stack.enter_context(process_group(
            command, self.directory / f"{name}.log", env=os.environ | self.environment))

    def wait_for(self, name, phrase):
        deadline = time.monotonic() + START_SECONDS
        while phrase not in (log := (self.directory / f"{name}.log").read_text()):
            assert self.daemons[name].poll() is None and time.monotonic() < deadline, log
            time.sleep(0.2)

    def listening_addresses(self):
        groups = {daemon.pid for daemon in self.daemons.values()}
        addresses = []
        for line in run("ss", "-Hltnp").stdout.splitlines():
            with suppress(ProcessLookupError):
                if any(os.getpgid(int(pid)) in groups for pid in re.findall(r"pid=(\d+)", line)):
                    addresses.append(line.split()[3].rpartition(":")[0])
        return addresses

    def busy_workers(self):
        """Those whose executors have finished a task."""
        return {log.parents[2].name for log in self.directory.glob("worker*/app-*/*/stderr")
                if "Finished task" in log.read_text()}


@contextmanager
def running_cluster(directory):
    cluster = Cluster(directory)
    workers = [f"worker{number}" for number in range(WORKERS)]
    with ExitStack() as stack:
        cluster.start(stack, "master", "Master", "--port", cluster.port)
        cluster.wait_for("master", "New state: ALIVE")
        for name in workers:
            cluster.start(stack, name, "Worker", "--cores", 1, "--memory", "1g",
                          "--work-dir", directory / name, cluster.url)
        for name in workers:
            cluster.wait_for(name, "Successfully registered with master")
        yield cluster
