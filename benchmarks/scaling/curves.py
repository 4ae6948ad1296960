"""The study's curves, in the order in which they are measured."""

from dataclasses import dataclass

from analytical_model.records import Workload

from ringspark._spark.strategy import COEFFICIENT_SPLIT
from ringspark._studies import descriptions as jobs
from ringspark._studies.scale.sweep import Plan

NODES = 1, 2, 3, 4, 8, 12, 16, 20
# In bytes a second. A capped node cannot fill the fast link, and waits for the slow one.
_FAST_LINK, _SLOW_LINK = 1e9 / 8, 20e6 / 8
_HUGE = jobs.describe(jobs.HUGE_PRODUCT, "he-33554432-50")


@dataclass(frozen=True)
class Curve:
    """Without a `count`, the batch keeps each of the 20 nodes computing for about `busy_s`."""

    name: str
    workload: Workload
    busy_s: float = 0
    link: float = _FAST_LINK
    count: int | None = None

    def plan(self, repeats: int) -> Plan:
        # Runs on few nodes take nearly all of a curve's time, so the smaller batches are small.
        return Plan(
            self.workload, NODES, self.count, repeats, self.busy_s, (8, 32), warming_rounds=20
        )


def _per_product(ring: str, kernel: str) -> Workload:
    return jobs.describe(jobs.PRODUCTS, ring, kernel=kernel, files=True)


def _split(ring: str, kernel: str = "schoolbook", grid: tuple[int, int] | None = None) -> Workload:
    return jobs.describe(jobs.PRODUCTS, ring, COEFFICIENT_SPLIT, kernel, grid=grid)


CURVES = [
    Curve("huge-product", _HUGE, count=_HUGE.n),
    Curve("ntru503-grid", _split("ntru503"), 2.5),
    Curve("kyber-failures", jobs.describe(jobs.KYBER_FAILURES), 1.2),
    Curve("kyber-per-product", _per_product("kyber", "auto"), 1),
    Curve("ntru503-per-product", _per_product("ntru503", "schoolbook"), 1.5),
    Curve("encryption", jobs.describe(jobs.ENCRYPTION), 1),
    Curve("ntru503-papers-cut", _split("ntru503", grid=(20, 1)), 1.5),
    Curve("ntru503-grid-slow-links", _split("ntru503"), 0.3, _SLOW_LINK),
    Curve("kyber-grid-slow-links", _split("kyber", "auto"), link=_SLOW_LINK, count=24_000),
    Curve("ntru347-grid", _split("ntru347"), 1),
    Curve("ntru251-grid", _split("ntru251"), 1),
    Curve("ntru167-grid", _split("ntru167"), 1),
]
