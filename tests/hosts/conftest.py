"""The explorer in other hosts than JupyterLab. `make hosts` installs them, and runs these."""

import contextlib
import importlib.util
import os
import shutil
import socket
import subprocess
import sys
import time

import pytest

from ..browser import lab, story


@pytest.fixture(scope="module")
def browser():
    with lab.chromium() as browser:
        yield browser


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def serve(browser, tmp_path, port):
    """Return a function that runs a module as a server on `port`, and opens its page."""
    shutil.copy(story.__file__, tmp_path)
    private = lab.private_folders(tmp_path) | dict.fromkeys(
        ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"), tmp_path
    )
    environment = os.environ | {name: str(path) for name, path in private.items()}
    environment["MARIMO_SERVER_SKIP_UPDATE_CHECK"] = "1"

    with contextlib.ExitStack() as stack:

        def serve(*command):
            if importlib.util.find_spec(command[0]) is None:
                pytest.skip(f"{command[0]} is not installed: run `make hosts`")
            server = subprocess.Popen(
                [sys.executable, "-m", *command], cwd=tmp_path, env=environment
            )
            stack.callback(server.wait, 60)
            stack.callback(server.terminate)
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            page = lab.watched_page(browser)
            stack.callback(page.context.close)
            page.goto(f"http://127.0.0.1:{port}/", timeout=120_000)
            return page

        yield serve
