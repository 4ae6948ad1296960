"""Real jobs on a process cluster, interrupted at a known point. `make test-failures` runs these."""

import json
import os
import re
import signal
from functools import partial

import pytest

import ringspark._core.native
from harness import (
    CHECKOUT,
    STRATEGIES,
    family,
    finish,
    frozen_when,
    has_ended,
    kill_group,
    read_products,
    wait_until,
    write_pairs,
)
from sessions import spark_submit

pytestmark = pytest.mark.slow

EXECUTOR_LOGS = "cluster/work/worker-*/app-*/*/stderr"
PARTS = 48
MULTIPLY = "multiply", "in", "out", "--ring", "kyber", "--parts", PARTS


@pytest.fixture
def expected(machine):
    return write_pairs(machine.folder / "in/pairs.parquet", range(300))


def freeze_in_mid_job(machine, job):
    """Freeze a worker during a task of the multiplying stage, after it has finished another there.

    Return its process group, which holds its executor too.
    """
    daemons = json.loads((machine.state / "cluster/cluster.json").read_text())["daemons"]

    def is_midway(log):
        events = re.findall(r"(Running|Finished) task (\d+)\.\d+ in stage (\S+)", log.read_text())
        if len(events) < 3:
            return False
        (_, _, earlier_stage), (event, task, stage) = events[-2:]
        # No other stage has this many tasks.
        return event == "Running" and stage == earlier_stage and int(task) >= PARTS // 6

    def frozen_worker():
        # Whichever gets there first: the other may be slow to start, and get no such task.
        for log in machine.state.glob(EXECUTOR_LOGS):
            worker = daemons[log.parents[2].name]
            if frozen_when(partial(is_midway, log), worker):
                return worker
        return None

    return wait_until(frozen_worker, job)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_killed_worker_loses_and_repeats_no_rows(machine, expected, strategy):
    master = machine.cluster_up(workers=2)
    job = machine.start_ringspark(*MULTIPLY, "--strategy", strategy, "--master", master)
    os.killpg(freeze_in_mid_job(machine, job), signal.SIGKILL)

    finish(job)
    assert read_products(machine.folder / "out") == expected
    logs = "".join(log.read_text() for log in machine.state.glob(EXECUTOR_LOGS))
    # If the worker held shuffle files, it is the stage that gets a second attempt.
    assert re.search(r"Finished task (\d+\.1|\S+ in stage \d+\.1) ", logs), "nothing was run again"
    assert len(machine.status()["workers"]) == 1


def test_killed_driver_leaves_no_output_and_rerunning_works(machine, expected):
    arguments = *MULTIPLY, "--strategy", "per-product", "--master", machine.cluster_up(workers=1)
    job = machine.start_ringspark(*arguments)
    worker = freeze_in_mid_job(machine, job)
    executors = family(worker)[1:]
    kill_group(job)
    os.killpg(worker, signal.SIGCONT)
    wait_until(lambda: all(map(has_ended, executors)))

    assert any(machine.folder.rglob("part-*")), "the job had written nothing yet"
    assert not any(machine.folder.rglob("_SUCCESS"))
    assert not (machine.folder / "out").exists()
    machine.ringspark(*arguments)
    assert read_products(machine.folder / "out") == expected
    assert not any(machine.folder.glob(".out*")), "the first run's files are still there"


def test_job_that_loses_its_last_worker_fails_and_says_why(machine, expected):
    master = machine.cluster_up(workers=1)
    job = machine.start_ringspark(*MULTIPLY, "--master", master, RINGSPARK_EXECUTOR_WAIT="2")
    os.killpg(freeze_in_mid_job(machine, job), signal.SIGKILL)

    message = finish(job, status=1)
    assert "no worker is alive" in message
    assert "Traceback" not in message
    assert not (machine.folder / "out").exists()


def test_a_job_too_large_for_any_worker_and_one_without_the_secret_both_say_why(machine, expected):
    """One test for the two, so that they wait at the same time."""
    master = machine.cluster_up(workers=1)
    submit = spark_submit(
        *("--master", master, "--executor-memory", "8g"),
        *("--jars", ringspark._core.native.jar_path(), CHECKOUT / "spark-jobs/multiply.py"),
        *MULTIPLY[1:],
    )
    variables = {name: submit["env"][name] for name in ("SPARK_HOME", "PYSPARK_PYTHON")}
    too_large = machine.start(*submit["args"], **variables)
    stranger = {"RINGSPARK_STATE_DIR": "elsewhere", "RINGSPARK_EXECUTOR_WAIT": "10"}
    no_secret = machine.start_ringspark(*MULTIPLY, "--master", master, **stranger)

    assert "may need a secret" in finish(no_secret, status=1)
    assert "in 30 s: the job asks for 8192 MB an executor" in finish(too_large, status=1)
    assert (machine.state / "cluster/logs/master.log").read_text().count("Registered app") == 1
