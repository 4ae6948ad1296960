import contextlib
import dataclasses
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
import psutil
import pytest
from analytical_model import records

from oracle import Oracle
from ringspark import Ring
from ringspark._studies.descriptions import describe
from ringspark._studies.scale import caps, sweep, workloads
from ringspark._studies.scale.driver import Driver, _stage
from ringspark._studies.scale.workloads import products

SAMPLE = Path(__file__).parents[1] / "samples" / "scale-v1"
SMALL = ("--nodes", 2, "--count", 16, "--repeats", 1, "--quick", "--master", "local[2]")


def can_cap():
    with contextlib.suppress(OSError):
        group = caps.group_of(os.getpid())
        return group.version == 1 and os.access(group.folder, os.W_OK)
    return False


needs_caps = pytest.mark.skipif(not can_cap(), reason="needs a writable cgroup v1 cpu controller")


def test_each_round_holds_every_point_once_in_another_order():
    plan = sweep.Plan(None, (1, 2, 4, 8))
    trials = plan.trials(plan.counts(80))
    rounds = [tuple(t[:2] for t in trials if t.repeat == repeat) for repeat in range(5)]
    points = {(8, 80), *((nodes, count) for nodes in (1, 2, 4) for count in (5, 20, 80))}
    assert len(trials) == 5 * len(points)
    assert all(set(each) == points for each in rounds)
    assert len(set(rounds)) == 5
    assert plan.counts(4) == [1, 2, 4]


@pytest.mark.parametrize("ring", ["ntru503", "x^64+1 mod 2^32", "x^64+1 mod 2^70"])
def test_generated_pairs_are_distinct(ring):
    ring = Ring(ring)
    a, b = products.Pairs(ring, side=20, mixed=True).packed(np.arange(400))
    assert len({tuple(row) for data in (a, b) for row in ring.unpack(data)}) == 800


def test_a_task_that_spark_gives_no_duration_took_no_time():
    reads = {"fetchWaitTime": 0, "localBytesRead": 0, "remoteBytesRead": 0}
    metrics = {"executorCpuTime": 0, "executorDeserializeCpuTime": 0, "jvmGcTime": 0}
    metrics |= {"shuffleReadMetrics": reads, "shuffleWriteMetrics": {"bytesWritten": 0}}
    task = {"status": "SUCCESS", "executorId": "0", "launchTime": 0, "taskMetrics": metrics}
    tasks = [{**task, "duration": milliseconds} for milliseconds in (None, 250)]
    assert _stage(tasks, began_at=0).duration_s == [0, 0.25]


@pytest.mark.classic
def test_the_expected_checksum_is_the_oracles(spark):
    oracle, ring = Oracle(4, 17), Ring(str(Oracle(4, 17)))
    work = products.Products(Driver(spark), describe("products", ring.name))
    a, b = map(ring.unpack, work._pairs_for(9).packed(np.arange(9)))
    exact = (oracle.multiply(*pair) for pair in zip(a.tolist(), b.tolist(), strict=True))
    expected = sum(zlib.crc32(ring.pack(product)) ^ row for row, product in enumerate(exact))
    assert work._checksum(9) == expected


@pytest.mark.classic
def test_a_wrong_product_fails_verification(testbed, monkeypatch):
    def swapped(rows, ring, **options):
        return rows.withColumnRenamed("a", "product")

    monkeypatch.setattr(products, "multiply", swapped)
    job = products.Products(testbed.driver, describe("products", "kyber")).job(5, 2)
    job.run()
    with pytest.raises(ValueError, match="products differ"):
        job.verify()


@pytest.mark.classic
def test_nodes_that_are_set_aside_run_nothing(testbed):
    with testbed.restricted_to(1):
        assert testbed.driver.running_tasks() == {"driver": 1}
    assert testbed.driver.running_tasks() == {"driver": 0}


@pytest.mark.classic
@pytest.mark.parametrize("nodes", [1, 2])
def test_the_multiplying_stage_of_a_split_is_the_one_that_turns_blocks_into_terms(testbed, nodes):
    ring = Ring("x^2048+1 mod 2^32")
    work = products.Products(testbed.driver, describe("products", ring.name, "coefficient-split"))
    job = work.job(8, nodes)
    _, stages = testbed.time(job.run, capped=False)
    job.verify()
    stage = work.multiplying_stage(stages)
    # On up to two nodes, each part carries half the blocks whole, and gets its strips of the rest.
    read, written = {1: (2, 3), 2: ((2 + 1.5) / 2, 2)}[nodes]
    batch = 8 * ring.packed_bytes
    assert stage.read_bytes == pytest.approx([batch * read] * nodes, rel=0.05)
    assert stage.written_bytes == pytest.approx([batch * written] * nodes, rel=0.05)


@pytest.mark.classic
def test_scale_labels_what_it_cannot_cap_and_resumes_without_repeating_a_run(cli, spark):
    command = "scale", "out", "--ring", "kyber", "--cap", 0.02, *SMALL
    first = cli(*command)
    assert first.status == 0, first.err
    assert "Cannot cap" in first.err
    assert "uncapped threads of one JVM sharing" in " ".join(first.out.split())
    assert records.read_setup(Path("out")).conditions.cap is None
    assert Path("out/report.html").is_file()
    assert spark.conf.get("spark.sql.adaptive.enabled") == "true"

    lines = Path("out/runs.jsonl").read_text().splitlines(keepends=True)
    Path("out/runs.jsonl").write_text("".join(lines[:-1]) + lines[-1][:50])
    assert "[1/1]" in cli("scale", "out", "--ring", "kyber", *SMALL).err
    assert Path("out/runs.jsonl").read_text().startswith("".join(lines[:-1]))
    runs = records.read_runs(Path("out"))
    assert sorted((run.nodes, run.count) for run in runs) == [(1, 4), (1, 16), (2, 4), (2, 16)]
    assert all(len(run.stages[0].executor) == run.nodes for run in runs)


@pytest.mark.classic
def test_a_record_that_names_the_cpu_without_its_details_resumes(testbed, tmp_path):
    workload = describe("products", "kyber")
    plan = sweep.Plan(workload, (2,), count=8, repeats=1, divisors=(), warming_rounds=0)
    brief = re.sub(r" \(cpu family.*?\)", "", testbed.conditions.hardware)
    conditions = dataclasses.replace(testbed.conditions, hardware=brief)
    records.write_setup(tmp_path, records.Setup(workload, conditions, [8], {}, None, {}, ""))
    sweep.measure(testbed, tmp_path, plan, print)
    assert len(records.read_runs(tmp_path)) == 1

    testbed.conditions = dataclasses.replace(conditions, cluster="another")
    with pytest.raises(ValueError, match="cannot be mixed"):
        sweep.measure(testbed, tmp_path, plan, print)


@pytest.mark.classic
def test_the_ntru_experiment_is_a_workload(testbed, tmp_path):
    workload = describe("ntru-experiment", "ntru167")
    plan = sweep.Plan(workload, (2,), count=8, repeats=1, divisors=(), warming_rounds=0)
    sweep.measure(testbed, tmp_path, plan, print)
    (run,) = records.read_runs(tmp_path)
    assert len(run.stages) >= 3
    assert records.read_setup(tmp_path).workload.name == "ntru-experiment"


@pytest.mark.classic
def test_the_failure_experiment_is_a_workload_that_notices_a_wrong_trial(testbed, tmp_path):
    workload = describe("kyber-failures", "kyber")
    plan = sweep.Plan(workload, (2,), count=300, repeats=1, divisors=(), warming_rounds=0)
    sweep.measure(testbed, tmp_path, plan, print)
    (run,) = records.read_runs(tmp_path)
    assert [stage.multiplies for stage in run.stages] == [True]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("ringspark.functions.transpose", lambda matrix, ring: matrix)
        with workloads.open_work(testbed.driver, workload, tmp_path) as work:
            job = work.job(10, 2)
    job.run()
    with pytest.raises(ValueError, match="time was not kept"):
        job.verify()


@pytest.mark.classic
def test_other_work_or_other_nodes_never_join_a_folder(cli, spark):
    shutil.copytree(SAMPLE, "out")
    same = "--ring", "ntru503", "--strategy", "coefficient-split", "--kernel", "schoolbook"
    assert "holds other measurements" in cli("scale", "out", "--ring", "kyber").refusal()
    assert "holds other measurements" in cli("scale", "out", *same, "--count", 7).refusal()
    assert "has been replaced" in cli("scale", "out", *same).refusal()
    setup = records.read_setup(SAMPLE)
    workload = dataclasses.replace(setup.workload, coefficient_bits=8)
    records.write_setup(Path("out"), dataclasses.replace(setup, workload=workload))
    assert "cannot be mixed" in cli("scale", "out", *same, "--nodes", 2, *SMALL[-2:]).refusal()
    assert "2 of the 3 nodes" in cli("scale", "out", *same, "--nodes", 3, *SMALL[-2:]).refusal()
    with sweep.locked(Path("out")):
        assert "another measurement" in cli("scale", "out", *same).refusal()
    assert records.read_runs(Path("out")) == records.read_runs(SAMPLE)


@pytest.mark.parametrize(
    "options",
    [
        ("--nodes", 1),
        ("--nodes", "1,21"),
        ("--cap", 2),
        ("--cap", 0.001),
        ("--cap", "nan"),
        ("--repeats", 0),
        ("--workload", "ntru-experiment"),
        ("--workload", "kyber-failures", "--strategy", "coefficient-split"),
        ("--workload", "kyber-failures", "--files"),
        ("--workload", "encryption"),
        ("--workload", "huge-product", "--count", 5),
        ("--strategy", "per-product", "--grid", "2x2"),
        ("--link", "10Mb"),
        ("--link", "1kbit"),
        ("--link", "10Mbit", "--master", "local[2]"),
    ],
)
def test_bad_usage_is_refused_before_anything_starts(cli, options):
    assert "Invalid value" in cli("scale", "out", "--ring", "kyber", *options).refusal(2)
    assert not Path("out").exists()


@needs_caps
def test_a_cap_is_set_and_lifted_and_its_group_is_removed_after_a_failure():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child:
        home = caps.group_of(child.pid).folder
        with contextlib.suppress(KeyError), caps.capping([child.pid], "ringspark-test") as set_cap:
            group = caps.group_of(child.pid).folder
            set_cap(0.1)
            during = (group / "cpu.cfs_quota_us").read_text()
            set_cap(None)
            after = (group / "cpu.cfs_quota_us").read_text()
            raise KeyError
        assert (int(during), int(after), group.parent) == (5000, -1, home)
        assert caps.group_of(child.pid).folder == home
        assert not group.exists()


@needs_caps
def test_compiler_threads_stay_outside_the_cap_and_return_afterwards():
    script = (
        "import pathlib, sys, threading\n"
        "def compile_for_ever():\n"
        "    pathlib.Path('/proc/thread-self/comm').write_text('C2 CompilerThre')\n"
        "    print(threading.get_native_id(), flush=True)\n"
        "    sys.stdin.read()\n"
        "threading.Thread(target=compile_for_ever).start()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as child:
        thread, home = int(child.stdout.readline()), caps.group_of(child.pid)
        with caps.capping([child.pid], f"ringspark-test-{child.pid}") as set_cap:
            set_cap(0.1)
            groups = [caps.group_of(child.pid).folder, caps.group_of(thread).folder]
            quotas = [int((group / "cpu.cfs_quota_us").read_text()) for group in groups]
        assert quotas == [5000, -1]
        assert caps.group_of(thread) == home
        assert not any(group.exists() for group in groups)


@pytest.mark.slow
@needs_caps
def test_real_executors_are_capped_and_a_killed_run_resumes_and_leaves_nothing(tmp_path):
    out, state = tmp_path / "out", tmp_path / "state"
    options = "--ring kyber --nodes 2,3 --count 2000 --repeats 1 --cap 0.05 --quick"
    command = [sys.executable, "-m", "ringspark", "scale", out, *options.split()]
    environment = {**os.environ, "RINGSPARK_STATE_DIR": str(state)}
    environment.pop("RINGSPARK_MASTER", None)
    groups_before = set(caps.group_of(os.getpid()).folder.iterdir())

    with subprocess.Popen(command, env=environment) as first:
        while first.poll() is None and len(records.read_runs(out)) < 2:
            time.sleep(0.1)
        first.kill()
    assert first.returncode == -signal.SIGKILL
    kept = records.read_runs(out)
    subprocess.run(command, env=environment, check=True)

    runs = records.read_runs(out)
    assert runs[: len(kept)] == kept
    assert Counter(len(run.executors) for run in runs) == {1: 2, 2: 2, 3: 2}
    setup = json.loads((out / "setup.json").read_text())
    assert setup["conditions"]["cap"] == 0.05
    assert len(setup["cpu_shares"]) == 3
    assert set(caps.group_of(os.getpid()).folder.iterdir()) <= groups_before
    # The driver's JVM ends by itself, a moment after its Python does.
    lingering = [
        p for p in psutil.process_iter(["cmdline"]) if str(state) in str(p.info["cmdline"])
    ]
    assert not psutil.wait_procs(lingering, timeout=20)[1]
    assert not list(state.iterdir())
