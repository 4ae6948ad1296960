"""The rings that are measured, each with its peer and its targets."""

import functools
from dataclasses import dataclass

from benchmarks.rings.peers import OpenPeer, ntl, pqcrypto, tfhe


@dataclass(frozen=True)
class Case:
    open_peer: OpenPeer
    target: float
    stretch: float
    peer_ring: str | None = None  # the nearest ring that the peer has, if it lacks this one

    @property
    def open_avx2_peer(self) -> OpenPeer | None:
        """The peer limited to AVX2, if by default it goes further."""
        return functools.partial(tfhe, avx512=False) if self.open_peer is tfhe else None


def _each(names: str, case: Case) -> dict[str, Case]:
    return dict.fromkeys(names.split(), case)


CASES = {
    "kyber": Case(pqcrypto, 1.1, 1.4),
    **_each("ntruhps2048509 ntruhps2048677 ntruhrss701 ntruhps4096821", Case(pqcrypto, 1.15, 1.7)),
    "ntru503": Case(pqcrypto, 1.4, 2.2, peer_ring="ntruhps2048509"),
    "newhope1024": Case(tfhe, 2.5, 3.5),
    "dilithium": Case(pqcrypto, 1.05, 1.5),
    **_each("fermat1024 he-1024-19 he-1024-31", Case(tfhe, 1.05, 1.5)),
    **_each("he-4096-50 he-32768-50", Case(tfhe, 2, 3)),
    **_each("he-2048-58 he-4096-60 he-32768-60", Case(tfhe, 1, 1.3)),
    **_each("he-4096-113 he-8192-223 he-16384-443 he-32768-886", Case(ntl, 3, 5)),
}
