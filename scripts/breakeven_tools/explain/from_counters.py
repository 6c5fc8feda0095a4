"""What the hardware counters say. Each rule gives the share of the kernels' time that its cause may account for."""

from collections.abc import Iterator

from breakeven_tools.explain import causes
from breakeven_tools.explain.causes import Finding
from breakeven_tools.explain.counters import Counters

WARP = 32
SECTOR_BYTES = 32
SECTORS_OF_COALESCED_WORDS = 4
ENOUGH_OCCUPANCY = 0.5
BUSY = 0.7


def _memory_busy(counters: Counters) -> float:
    return max(counters.mean("l1_busy"), counters.mean("l2_busy"))


def findings(counters: Counters) -> Iterator[Finding]:
    lanes = counters.mean("lanes")
    if 0 < lanes < WARP / 2:
        yield Finding(
            causes.IDLE_LANES, 1 - lanes / WARP, f"{lanes:.3g} of a warp's {WARP} lanes work, on average"
        )
    yield from ()
