import json
import re
import shutil
import socket
import subprocess
import sys

import psutil
import pyspark
import pytest

from harness import (
    CHECKOUT,
    command_lines,
    family,
    finish,
    has_ended,
    jvms,
    listening_addresses,
    read_products,
    wait_until,
    write_pairs,
)
from ringspark import _cli
from ringspark._spark.standalone import configs, state
from ringspark._spark.standalone.master import Application, Report, Worker
from ringspark._spark.standalone.watchdog import explain


@pytest.fixture
def record(tmp_path, monkeypatch):
    """Where commands run in this process look for their cluster."""
    monkeypatch.setenv("RINGSPARK_STATE_DIR", str(tmp_path))
    (tmp_path / "cluster").mkdir()
    return tmp_path / "cluster/cluster.json"


def test_cluster_runs_a_job_privately_and_leaves_nothing_behind(machine):
    expected = write_pairs(machine.folder / "in/pairs.parquet", range(60))
    master = machine.cluster_up(workers=2, history="--history")
    settings = machine.state / "cluster/spark-defaults.conf"
    secret = configs.read_pairs(settings)[state.SECRET_SETTING]
    assert settings.stat().st_mode & 0o077 == 0
    assert "already running" in machine.ringspark("cluster", "up", "--port", 0, status=1)
    daemons = [pid for pids in machine.status()["processes"].values() for pid in pids]

    job = machine.start_ringspark(
        *("multiply", "in", "out", "--ring", "kyber", "--strategy", "coefficient-split"),
        *("--master", master.replace("127.0.0.1", "localhost"), "--verbose"),
    )
    work = machine.state / "cluster/work"
    wait_until(lambda: any(work.glob("*/spark-*/executor-*/blockmgr-*/*/shuffle_*")), job)
    processes = jvms(process for pid in [job.pid, *daemons] for process in family(pid))
    assert len(set(re.findall(r"--executor-id (\d+)", command_lines(processes)))) == 2
    assert secret not in command_lines(processes)
    assert listening_addresses(processes) == {"127.0.0.1"}
    assert secret not in finish(job)
    assert read_products(machine.folder / "out") == expected

    machine.ringspark("cluster", "down")
    wait_until(lambda: all(map(has_ended, processes)))
    assert not work.exists()
    for path in machine.state.rglob("*"):
        assert path.is_dir() or secret.encode() not in path.read_bytes()
    assert "No cluster" in machine.ringspark("cluster", "status", status=1)


JOINING = """
import json, os, sys
from pyspark.sql import SparkSession
import ringspark

before = dict(os.environ)
builder = SparkSession.builder.master(sys.argv[1])
builder.config("spark.driver.defaultJavaOptions", "-Dx=1")
builder.getOrCreate = lambda: sys.exit(print(json.dumps({
    "options": builder._options,
    "environment is unchanged": os.environ == before,
    "launcher is imported": "ringspark._cluster" in sys.modules,
})))
ringspark.configure(builder).getOrCreate()
"""


@pytest.mark.parametrize("folder", ["cluster", "ringspark-scale-0"])
def test_joining_passes_the_secret_by_file_and_needs_no_launcher(machine, folder):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        cluster = state.Cluster(
            f"spark://{address}", f"http://{address}", None, folder=machine.state / folder
        )
        state.create(cluster, {})
        output = finish(machine.start(sys.executable, "-c", JOINING, f"spark://{address}"))
    assert configs.read_pairs(cluster.settings_path)[state.SECRET_SETTING] not in output
    facts = json.loads(output.splitlines()[-1])
    java_options = facts.pop("options")["spark.driver.defaultJavaOptions"]
    assert java_options == f'-Dx=1 "@{cluster.secret_option_path}"'
    assert facts == {"environment is unchanged": True, "launcher is imported": False}


def test_down_spares_a_stranger_that_has_a_daemons_process_id(record):
    with subprocess.Popen(["sleep", "60"], start_new_session=True) as stranger:
        state.Cluster("spark://127.0.0.1:1", "", None, daemons={"master": stranger.pid}).save()
        assert _cli.run(["cluster", "down"]) == 0
        assert not has_ended(psutil.Process(stranger.pid))
        stranger.kill()
    assert not record.exists()


def test_a_daemon_that_cannot_start_is_reported_with_its_log(machine):
    arguments = "cluster", "up", "--port", 0, "--no-history"
    message = machine.ringspark(*arguments, status=1, JAVA_TOOL_OPTIONS="-XX:+NoSuchOption")
    assert "master stopped while starting" in message
    assert "master.log" in message
    assert "No cluster" in machine.ringspark("cluster", "status", status=1)


@pytest.mark.parametrize("command", [["cluster", "up"], ["serve"]])
def test_a_port_in_use_is_reported(record, capsys, command):
    if command == ["serve"] and pyspark.__version__.startswith("3."):
        pytest.skip("the service needs Spark 4.0")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert _cli.run([*command, "--port", str(port)]) == 1
    assert f"cannot listen on 127.0.0.1:{port}" in capsys.readouterr().err


@pytest.mark.parametrize("workers", ["0", "21"])
def test_an_unsupported_number_of_workers_is_bad_usage(record, capsys, workers):
    assert _cli.run(["cluster", "up", "--workers", workers]) == 2
    assert "1 to 20 workers" in capsys.readouterr().err


def test_a_job_fails_at_once_if_its_master_is_not_there(machine):
    write_pairs(machine.folder / "in/pairs.parquet", range(1))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        master = f"spark://127.0.0.1:{deaf.getsockname()[1]}"
        job = "multiply", "in", "out", "--ring", "kyber"
        message = machine.ringspark(*job, status=1, RINGSPARK_MASTER=master)
    assert f"no Spark master answers at {master}" in message


def test_the_first_version_of_the_cluster_record_still_opens(record):
    shutil.copy(CHECKOUT / "tests/samples/cluster-v1.json", record)
    cluster = state.load(record.parent)
    assert (cluster.master, cluster.daemons["worker-2"]) == ("spark://127.0.0.1:7077", 4104)


@pytest.mark.parametrize("text", ["", "[]", json.dumps({"version": 1}), json.dumps({"version": 2})])
def test_a_damaged_record_is_named(record, capsys, text):
    record.write_text(text)
    assert _cli.run(["cluster", "status"]) == 1
    assert f"cannot read {record}" in capsys.readouterr().err


IDLE = Worker("127.0.0.1", cores=1, free_cores=1, heap_mb=512)
WAITING = Application("ours", "ringspark", cores=0, heap_mb=512)


@pytest.mark.parametrize(
    ("report", "reason"),
    [
        (None, "master no longer answers"),
        (Report([IDLE], []), "dropped the job"),
        (Report([], [WAITING]), "no worker is alive"),
        (Report([IDLE], [Application("ours", "", 0, 513)]), "asks for 513 MB"),
        (Report([IDLE], [Application("theirs", "serve", 1, 512), WAITING]), '"serve" (theirs)'),
        (Report([IDLE], [WAITING]), "spark.executor.cores"),
    ],
)
def test_each_reason_for_having_no_executor_is_told_apart(report, reason):
    assert reason in explain(report, "ours")


def test_a_job_keeps_waiting_for_executors_that_are_starting():
    assert explain(Report([IDLE], [Application("ours", "", 1, 512)]), "ours") is None
