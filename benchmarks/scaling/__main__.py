"""Measures the scaling curves into results/scaling/, and scores the models on them.

It takes about 100 minutes, and resumes where it was stopped. Delete a curve's folder to measure it
again. docs/model-reference.md says who may cap the executors and limit their links.
"""

import argparse
import dataclasses
import functools
import subprocess
import sys
import tempfile
from pathlib import Path

from analytical_model import Comparison, load, write_report
from analytical_model._plan.calibration import Calibration

from benchmarks.common import argument_parser
from benchmarks.common.paths import RESULTS
from benchmarks.scaling.curves import CURVES, Curve
from benchmarks.scaling.summary import CALIBRATION_FILE, Finished, write_summary
from ringspark._cli.failures import run_reporting_failures
from ringspark._spark.launch import spark_session
from ringspark._studies.scale import links, sweep
from ringspark._studies.scale.testbed import ClusterOptions, open_testbed

_log = functools.partial(print, file=sys.stderr, flush=True)


def main() -> int:
    names = [curve.name for curve in CURVES]
    parser = argument_parser(__doc__)
    parser.add_argument("curves", nargs="*", help=f"any of {', '.join(names)}. Default: all")
    parser.add_argument("--repeats", type=int, default=3, help="a later run can add more")
    arguments = parser.parse_args()
    if unknown := set(arguments.curves) - set(names):
        parser.error(f"there is no curve {min(unknown)}")
    return run_reporting_failures(lambda: _in_own_network(arguments), verbose=False)


def _in_own_network(arguments: argparse.Namespace) -> None:
    links.enter_own_network()
    with tempfile.TemporaryDirectory() as scratch:
        _study(arguments, Path(scratch) if arguments.quick else RESULTS)


def _study(arguments: argparse.Namespace, results: Path) -> None:
    folder = results / "scaling"
    plans = {curve: _plan(curve, arguments) for curve in CURVES}
    with sweep.locked(folder) as name:
        lacking = {c: sweep.missing(folder / c.name, plan) for c, plan in plans.items()}
        finished = {c: _report(folder / c.name) for c in CURVES if lacking[c] == []}
        wanted = [c for c in CURVES if c.name in (arguments.curves or [c.name])]
        if pending := [curve for curve in wanted if curve not in finished]:
            _calibrate([folder / curve.name / CALIBRATION_FILE for curve in pending])
            most = max(plans[pending[0]].nodes)
            with open_testbed(spark_session, ClusterOptions(), most, name, _log) as testbed:
                if not (testbed.conditions.cap or arguments.quick):
                    raise ValueError("the study needs capped nodes, on an otherwise idle machine")
                for at, curve in enumerate(pending, 1):
                    _log(f"\n{curve.name}, curve {at} of {len(pending)}")
                    testbed.set_link(curve.link)
                    sweep.measure(testbed, folder / curve.name, plans[curve], _log)
                    finished[curve] = _report(folder / curve.name)
                    _summarise(finished, results)
        else:
            _summarise(finished, results)


def _calibrate(paths: list[Path]) -> None:
    """Each curve keeps a copy, since the study may be resumed on another machine."""
    if lacking := [path for path in paths if not path.exists()]:
        first, *others = lacking
        # As a user would, and in a JVM of its own: a warm one would give other prices.
        question = "model", "plan", "--ring", "kyber", "--count", "1", "--calibration", str(first)
        command = sys.executable, "-m", "ringspark", *question
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        for path in others:
            Calibration.read(first).write(path)


def _plan(curve: Curve, arguments: argparse.Namespace) -> sweep.Plan:
    plan = curve.plan(arguments.repeats)
    if not arguments.quick:
        return plan
    small = dataclasses.replace(plan, nodes=(1, 2, 3, 5), count=plan.count and plan.count // 32)
    return dataclasses.replace(small, repeats=1, busy_s=0.1, divisors=(), warming_rounds=0)


def _report(folder: Path) -> Comparison:
    comparison = Comparison(load(folder))
    write_report(comparison, folder)
    return comparison


def _summarise(finished: Finished, results: Path) -> None:
    write_summary({curve: finished[curve] for curve in CURVES if curve in finished}, results)


if __name__ == "__main__":
    sys.exit(main())
