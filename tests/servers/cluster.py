"""A Spark standalone master with two workers, all on loopback."""

import json
import os
import socket
import subprocess
import time
import urllib.request
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pyspark

HOST = "127.0.0.1"
SPARK_HOME = Path(pyspark.__file__).parent
_SECONDS_TO_START = 120


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


def stop(daemon):
    """End a daemon. A worker's executors end when they lose it."""
    daemon.kill()
    daemon.wait()


@contextmanager
def _daemon(kind, log, *arguments):
    command = [SPARK_HOME / "bin" / "spark-class", f"org.apache.spark.deploy.{kind}", *arguments]
    settings = {
        "SPARK_HOME": str(SPARK_HOME),
        "SPARK_LOCAL_IP": HOST,
        "SPARK_DAEMON_MEMORY": "256m",
        "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
    }
    with log.open("w") as output:
        daemon = subprocess.Popen(
            [*map(str, command), "--host", HOST],
            env=os.environ | settings,
            stdout=output,
            stderr=output,
        )
    try:
        yield daemon
    finally:
        stop(daemon)


def _wait_for_workers(page_port, count, folder):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + _SECONDS_TO_START
    while time.monotonic() < deadline:
        with suppress(OSError, ValueError), direct.open(f"http://{HOST}:{page_port}/json/") as page:
            if json.load(page)["aliveworkers"] == count:
                return
        time.sleep(0.5)
    raise TimeoutError(f"The master does not have {count} workers. See the logs in {folder}.")


@contextmanager
def cluster(folder):
    """Yield the master's URL and the workers' processes."""
    port, page_port = free_port(), free_port()
    url = f"spark://{HOST}:{port}"
    with ExitStack() as running:
        master = "--port", port, "--webui-port", page_port
        running.enter_context(_daemon("master.Master", folder / "master.log", *master))
        _wait_for_workers(page_port, 0, folder)
        workers = []
        for name in ("first", "second"):
            size = "--cores", 1, "--memory", "1g", "--webui-port", 0, "--work-dir", folder / name
            worker = _daemon("worker.Worker", folder / f"{name}.log", url, *size)
            workers.append(running.enter_context(worker))
        _wait_for_workers(page_port, len(workers), folder)
        yield url, workers
