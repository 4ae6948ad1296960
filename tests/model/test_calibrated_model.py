"""The oracles are Spark's own metrics and times in stored curves, and sums done by hand."""

import dataclasses
import functools
import json
import math
import statistics
from collections import Counter
from pathlib import Path

import pytest
from analytical_model import CalibratedModel, Comparison, load, recommend
from analytical_model._loads import phase_loads
from analytical_model._measurements import Measurements, Point, phase_seconds
from analytical_model.records import Run, Stage
from benchmarks.common.paths import RESULTS
from benchmarks.scaling.curves import CURVES

from commands import save

VERSION_1 = Path(__file__).parents[1] / "samples" / "scale-v1-curves"
FOLDERS = {curve.name: RESULTS / "scaling" / curve.name for curve in CURVES}
FOLDERS |= {f"v1-{name}": VERSION_1 / name for name in ("kyber-per-product", "kyber-split")}
NAMES = sorted(FOLDERS)
# Its equal tasks differ threefold in CPU time, and no model of the job can follow that.
ERRATIC = "kyber-per-product"
STEADY = [name for name in NAMES if name != ERRATIC]
WORST_ERROR = {"v1-kyber-per-product": 0.1, "v1-kyber-split": 0.1, "ntru503-papers-cut": 0.27}


@functools.cache
def study(name):
    return Comparison(load(FOLDERS[name]))


def exact_runs(slowdown=lambda nodes, repeat: 1):
    """A job costs 0.2 s, launching a task 2 ms, running one 0.1 s, and a product 10 ms."""

    def run(nodes, count, repeat):
        by, zeros = slowdown(nodes, repeat), [[0] * nodes] * 5
        start_s, task_s = by * (0.2 + 0.002 * nodes), by * (0.1 + 0.01 * count / nodes)
        stage = Stage(True, ["0"] * nodes, [start_s] * nodes, [task_s] * nodes, *zeros)
        return Run(nodes, count, repeat, start_s + task_s, ["0"], [stage])

    points = []
    for nodes in (1, 2, 3, 4):
        for count in (1200, 6000):
            runs = [run(nodes, count, repeat) for repeat in range(5)]
            points.append(Point(nodes, count, [each.seconds for each in runs], runs))
    return Measurements("exact", points)


def from_formula(tmp_path, seconds, nodes=(1, 2, 3, 4, 8, 12, 16, 20)):
    rows = "".join(f"{m},{seconds(m)}\n" for m in nodes)
    return save(tmp_path / "runs.csv", f"nodes,seconds\n{rows}")


@pytest.mark.parametrize("name", NAMES)
def test_the_loads_are_the_tasks_and_bytes_that_spark_counted(name):
    def busiest_node_mb(stage):
        moved = Counter()
        for at, executor in enumerate(stage.executor):
            moved[executor] += stage.read_bytes[at] + stage.written_bytes[at]
        return max(moved.values()) / 1e6

    def busiest_mb(run, multiplies):
        return sum(busiest_node_mb(s) for s in run.stages if s.multiplies == multiplies)

    measured = study(name).measurements
    for run in (run for point in measured.points for run in point.runs):
        loads = phase_loads(measured.split, run.nodes, run.count, run.nodes)
        tasks = sum(len(stage.executor) for stage in run.stages)
        workload = measured.setup.workload
        share_mb = run.count * 2 * workload.packed_bytes / run.nodes / 2**20
        pieces = math.ceil(share_mb / 256) if workload.files else 1  # a task reads at most that
        assert tasks == pieces * loads["driver"]["scheduling"]
        for phase, within in (("multiplying", 0.12), ("rearranging", 0.26)):
            if (name, phase) != ("huge-product", "multiplying"):  # priced as `compute`
                expected = pytest.approx(loads.get(phase, {}).get("shuffle", 0), rel=within)
                assert busiest_mb(run, phase == "multiplying") == expected


@pytest.mark.parametrize("name", STEADY)
def test_four_nodes_predict_sparks_times_on_up_to_twenty(name):
    comparison, within = study(name), WORST_ERROR.get(name, 0.2)
    assert [point.nodes for point in comparison.held_out] == [8, 12, 16, 20]
    for point in comparison.held_out:
        prediction = comparison.prediction(point.nodes)
        assert prediction.seconds == pytest.approx(point.median, rel=within)
        assert sum(prediction.terms.values()) == pytest.approx(prediction.seconds)


def test_the_median_error_over_the_study_is_under_a_tenth():
    errors = [
        abs(comparison.prediction(point.nodes).seconds / point.median - 1)
        for comparison in (study(curve.name) for curve in CURVES)
        for point in comparison.held_out
    ]
    assert statistics.median(errors) < 0.1


def test_the_intervals_hold_most_of_sparks_held_out_times():
    held = [
        low < point.median < high
        for comparison in map(study, STEADY)
        for point in comparison.held_out
        for low, high in [comparison.prediction(point.nodes).interval]
    ]
    assert sum(held) >= 0.85 * len(held)


@pytest.mark.parametrize("name", ["kyber-failures", "v1-kyber-per-product", "v1-kyber-split"])
def test_small_batches_predict_sparks_times_on_a_large_one(name):
    measured = study(name).measurements
    small = [point for point in measured.points if point.count < measured.count]
    model = CalibratedModel(dataclasses.replace(measured, points=small))
    predicted = [model.predict(point.nodes, point.count).seconds for point in measured.curve]
    assert predicted == pytest.approx([point.median for point in measured.curve], rel=0.15)


def test_the_fit_recovers_known_prices():
    model = CalibratedModel(exact_runs())
    assert model.prices == pytest.approx(
        {
            ("driver", "fixed"): 0.2,
            ("driver", "scheduling"): 0.002,
            ("multiplying", "waves"): 0.1,
            ("multiplying", "compute"): 0.01,
        }
    )
    assert model.predict(4, 900, parts=9).seconds == pytest.approx(0.2 + 0.018 + 3 * (0.1 + 1))


def test_noisier_runs_give_a_wider_interval():
    def width(noise):
        runs = exact_runs(lambda nodes, repeat: 1 + noise * ((nodes + repeat) % 5))
        low, high = CalibratedModel(runs).predict(20).interval
        return high - low

    assert width(0.08) > 3 * width(0.01) > 0


def test_slow_spells_on_four_nodes_are_not_taken_for_a_cost_of_nodes():
    runs = exact_runs(lambda nodes, repeat: 2 if nodes == 4 and repeat < 3 else 1)
    assert CalibratedModel(runs).predict(20).seconds == pytest.approx(0.2 + 0.04 + 0.1 + 3)


def test_the_prediction_is_of_a_median_run_and_not_the_fastest():
    runs = exact_runs(lambda nodes, repeat: 1 + repeat / 10)
    assert CalibratedModel(runs).predict(20).seconds == pytest.approx(1.2 * 3.34)


@pytest.mark.parametrize(
    "seconds",
    [
        lambda m: 100 / m**1.5,
        lambda m: 100 / m * (3 if m == 1 else 1),
        lambda m: 100 / m * (4 if m == 3 else 1),
        lambda m: 100 / m * (3 if m > 4 else 1) * (0.3 if m == 20 else 1),
    ],
    ids=["superlinear", "one node swaps", "one slow point", "a cliff"],
)
def test_times_that_the_model_does_not_fit_get_no_advice(cli, tmp_path, seconds):
    runs = from_formula(tmp_path, seconds)
    out = " ".join(cli("model", "fit", runs).out.split())
    assert "does not fit these times" in out
    assert "Predictions" not in out
    assert " use " not in out
    facts = json.loads(cli("model", "fit", runs, "--deadline", 500, "--json").out)
    assert "does not fit these times" in facts["misfit"]
    assert facts["advice"] == {"nodes": None, "findings": [facts["misfit"]]}


def test_compare_gives_no_advice_that_the_held_out_runs_belie(cli, tmp_path):
    runs = from_formula(tmp_path, lambda m: 80 / m * (3 if m == 20 else 1))
    out = " ".join(cli("model", "compare", runs, "out").out.split())
    for text in (out, Path("out/report.html").read_text()):
        assert "for 20 nodes it predicts 4 s, where 12 s was measured" in text
        assert " use " not in text


def test_noise_of_a_seventh_is_no_misfit(tmp_path):
    runs = from_formula(tmp_path, lambda m: (2 + 80 / m) * (1.15 if m in (1, 3, 8, 16) else 0.87))
    assert CalibratedModel(load(runs)).misfit() is None


@pytest.mark.parametrize("name", STEADY)
def test_the_model_fits_every_steady_curve(name):
    comparison = study(name)
    assert comparison.model.misfit(comparison.measurements) is None
    assert CalibratedModel(comparison.measurements).misfit() is None


def test_an_erratic_curve_is_called_a_misfit():
    comparison = study(ERRATIC)
    assert "does not fit" in comparison.model.misfit(comparison.measurements)


def test_one_failed_job_in_a_csv_does_not_bend_the_fit(tmp_path):
    rows = "".join(f"{m},{2 + 80 / m}\n" for m in (1, 2, 4) for _ in range(3))
    model = CalibratedModel(load(save(tmp_path / "runs.csv", f"nodes,seconds\n{rows}4,0.1\n")))
    assert model.predict(20).seconds == pytest.approx(6)
    assert model.misfit() is None


def test_held_out_points_do_not_touch_the_fit(tmp_path):
    fair = Comparison(load(from_formula(tmp_path, lambda m: 1 + 80 / m)))
    slowed = Comparison(load(from_formula(tmp_path, lambda m: (1 + 80 / m) * (2 if m > 4 else 1))))
    assert [point.nodes for point in slowed.held_out] == [8, 12, 16, 20]
    for name in ("calibrated", "Amdahl", "USL", "Ernest"):
        assert slowed.predicted(name, 20) == fair.predicted(name, 20)
        assert slowed.scores()[name].median_error == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("law", "seconds"),
    [
        ("USL", lambda m: 90 * (1 + 0.03 * (m - 1) + 0.004 * m * (m - 1)) / m),
        ("Ernest", lambda m: 2 + 90 / m + 3 * math.log(m) + 0.1 * m),
    ],
)
def test_each_baseline_is_exact_on_its_own_law_where_amdahl_is_not(tmp_path, law, seconds):
    scores = Comparison(load(from_formula(tmp_path, seconds))).scores()
    assert scores[law].worst_error < 1e-6 < 0.1 < scores["Amdahl"].worst_error


def test_the_papers_model_takes_ti_from_one_node(tmp_path):
    comparison = Comparison(load(from_formula(tmp_path, lambda m: 20 + 80 / m)), n=10)
    assert comparison.predicted("paper", 4).tpar == pytest.approx(30)
    assert comparison.das("paper")[3] == pytest.approx(10)


def test_the_papers_overhead_is_fitted_to_the_seen_points(tmp_path):
    runs = from_formula(tmp_path, lambda m: 120 / m + (0 if m == 1 else 7 if m <= 4 else 9))
    comparison = Comparison(load(runs), n=240)
    assert comparison.predicted("paper with Tov", 20).tpar == pytest.approx(6 + 7)


def test_whole_products_have_no_staircase_of_coefficients():
    whole, split = study("kyber-per-product"), study("v1-kyber-split")
    assert whole.predicted("paper", 20).speedup == pytest.approx(20, rel=1e-4)
    assert split.predicted("paper", 20).speedup == pytest.approx(256 / 13)


def test_a_deadline_gets_the_fewest_nodes_that_meet_it():
    model = CalibratedModel(exact_runs())
    assert recommend(model, deadline_s=10).nodes == 7  # 6 nodes take 10.3 s, and 7 take 8.9 s
    impossible = recommend(model, deadline_s=1)
    assert impossible.nodes is None
    assert "fastest is 20 nodes" in impossible.findings[0]


def test_an_efficiency_gets_the_most_nodes_that_keep_it(tmp_path):
    model = CalibratedModel(load(from_formula(tmp_path, lambda m: 10 + 90 / m)))
    assert recommend(model, min_efficiency=0.65).nodes == 6  # 100 / (10 M + 90) >= 0.65
    assert recommend(model, min_efficiency=0.65, deadline_s=20).nodes is None


def test_nodes_beyond_the_shared_cores_gain_nothing():
    model = CalibratedModel(dataclasses.replace(exact_runs(), cores=6))
    assert model.predict(12).seconds == pytest.approx(0.2 + 0.024 + 2 * (0.1 + 5))
    assert recommend(model).nodes == 6


def test_it_says_when_nodes_hurt_and_when_one_process_would_win():
    warnings = " ".join(recommend(CalibratedModel(study("v1-kyber-split").measurements)).findings)
    assert "makes the job slower" in warnings
    assert "One process without Spark would win" in warnings
    assert len(recommend(CalibratedModel(exact_runs())).findings) == 1


def test_overlapping_tasks_count_once_in_a_runs_phases():
    scan = Stage(False, ["0", "1"], [1, 2], [2, 3], *[[0, 0]] * 5)
    multiply = dataclasses.replace(scan, multiplies=True, start_s=[4, 8], duration_s=[2, 1])
    run = Run(2, 1, 0, 10, ["0", "1"], [scan, multiply])
    assert phase_seconds(run) == {"driver": 4, "multiplying": 3, "rearranging": 3}


def test_fit_predicts_another_batch_from_a_csv_with_counts(cli):
    rows = "".join(f"{m},{c},{2 + c / m / 100}\n" for m in (1, 2, 4) for c in (1000, 4000))
    runs = save("runs.csv", f"nodes,count,seconds\n{rows}")
    options = "--nodes", "1,10", "--count", 9000, "--deadline", 18, "--json"
    facts = json.loads(cli("model", "fit", runs, *options).out)
    assert [each["seconds"] for each in facts["predictions"]] == pytest.approx([92, 11])
    assert facts["advice"]["nodes"] == 6


def test_three_single_times_give_no_interval(cli):
    out = cli("model", "fit", save("runs.csv", "nodes,seconds\n1,100\n2,55\n4,31\n")).out
    assert out.count("unknown") == 7


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        (("--count", 5), "no count column"),
        (("--deadline", 0), "positive"),
        (("--min-efficiency", 80), "a fraction"),
        (("--nodes", 10**6), "at most 10,000"),
    ],
)
def test_fit_refuses_a_question_it_cannot_answer(cli, tmp_path, option, cause):
    assert cause in cli("model", "fit", from_formula(tmp_path, lambda m: 9 / m), *option).refusal(2)
