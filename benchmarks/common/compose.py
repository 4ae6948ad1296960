"""Drives the Compose cluster, apart from any that the user has running."""

import contextlib
import json
import os
import secrets
import subprocess
import time
import urllib.request
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.common.paths import CHECKOUT

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
_HISTORY_TIMEOUT_S = 120


class Compose:
    """A project with a name of its own, any free ports, and `data` in place of ./data."""

    def __init__(self, data: Path, **variables: str) -> None:
        self.data = data
        self._environment = {
            **os.environ,
            **dict.fromkeys(("MASTER_UI_PORT", "HISTORY_UI_PORT", "SERVICE_PORT"), "0"),
            "COMPOSE_PROJECT_NAME": f"ringspark-{secrets.token_hex(3)}",
            "RINGSPARK_DATA": str(data),
            **variables,
        }

    def docker(self, *arguments: str) -> str:
        """Return a docker command's standard output."""
        return self._run(*arguments).stdout

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            ["docker", *arguments],
            cwd=CHECKOUT,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode:
            raise RuntimeError(f"docker {' '.join(arguments)} failed:\n{done.stderr[-3000:]}")
        return done

    def compose(self, *arguments: str) -> str:
        return self.docker("compose", *arguments)

    def submit(self, *arguments: str, options: Sequence[str] = ()) -> str:
        """Run a job to its end, and return its standard output.

        Under `run --rm`, Podman 4.3 loses the exit status and at times the output.
        """
        name = f"{self._environment['COMPOSE_PROJECT_NAME']}-job"
        self.compose("run", "--detach", "--name", name, *options, "submit", *arguments)
        try:
            status = int(self.docker("wait", name))
            logs = self._run("logs", name)
        finally:
            self.docker("rm", "--force", name)
        if status:
            said = (logs.stdout + logs.stderr)[-3000:]
            raise RuntimeError(f"{' '.join(arguments)} ended with status {status}:\n{said}")
        return logs.stdout

    @contextlib.contextmanager
    def running(self, *, workers: int) -> Iterator["Compose"]:
        try:
            self.compose("up", "--detach", "--wait", "--scale", f"worker={workers}")
            yield self
        finally:
            self.compose("--profile", "service", "down", "--volumes", "--timeout", "3")

    def containers(self, *services: str) -> list[dict[str, Any]]:
        """What `docker inspect` says of the running containers."""
        identities = self.compose("--profile", "service", "ps", "--quiet", *services).split()
        return list(json.loads(self.docker("inspect", *identities)))

    def port(self, service: str, inside: int) -> int:
        return int(self.compose("port", service, str(inside)).rpartition(":")[2])

    def work_of_jobs(self, count: int) -> list[dict[str, dict[str, int]]]:
        """Wait for the history server to list this many finished jobs.

        For each of them, oldest first, return the totals of each worker container by its name.
        """
        api = f"http://127.0.0.1:{self.port('history', 18080)}/api/v1/applications"
        deadline = time.monotonic() + _HISTORY_TIMEOUT_S
        while len(jobs := _fetch(f"{api}?status=completed")) < count:
            if time.monotonic() > deadline:
                raise RuntimeError(f"the history server lists {len(jobs)} jobs, not {count}")
            time.sleep(1)
        names = {
            network["IPAddress"]: container["Name"].split("-", 2)[2]
            for container in self.containers("worker")
            for network in container["NetworkSettings"]["Networks"].values()
        }
        return [
            {
                names[executor["hostPort"].partition(":")[0]]: executor
                for executor in _fetch(f"{api}/{job}/allexecutors")
                if executor["id"] != "driver"
            }
            for job in sorted(job["id"] for job in jobs)
        ]


def _fetch(url: str) -> Any:
    with _DIRECT.open(url, timeout=_HISTORY_TIMEOUT_S) as response:
        return json.load(response)
