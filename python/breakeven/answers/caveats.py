"""What a reader must know before trusting a series' answers. What concerns a whole run is in Run.warnings."""

from breakeven.answers.answer import answers
from breakeven.keys import Kind
from breakeven.notices import Concern, Notice
from breakeven.rows import Row
from breakeven.series import Series
from breakeven.sides import SIDES, TRANSFERS
from breakeven.text import listed

LEAST_GAIN_FROM_THREADS = 1.1


def caveats(series: Series) -> list[Notice]:
    deciding = [row for case in series.deciding_cases() for side in SIDES if (row := side.best(case))]
    resident = [name for row in deciding if row.key and TRANSFERS.includes(row.key) for name in row.resident]
    on_cpu = [row for row in series.rows() if row.kind == Kind.CPU]
    overruled = sorted({point.n for one in answers(series) for point in one.overruled})
    applies = {
        Concern.UNCHECKED(): any(row.counters.get("verified") == 0 for row in deciding),
        Concern.GPU_BUSY(): any(row.counters.get("gpu_busy") for row in deciding),
        Concern.RESIDENT(", ".join(dict.fromkeys(resident))): resident,
        Concern.SINGLE_CORE(): on_cpu and not any(map(_may_gain_from_threads, on_cpu)),
        Concern.OVERRULED(listed([f"{n:,}" for n in overruled])): overruled,
    }
    return [notice for notice, holds in applies.items() if holds] + series.notices


def _may_gain_from_threads(row: Row) -> bool:
    gains = row.one_core_ns is None or row.one_core_ns >= LEAST_GAIN_FROM_THREADS * row.ns
    return not row.tried_one_core or (gains and row.threads > 1)
