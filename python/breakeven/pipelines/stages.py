"""What each stage costs in each place: from its rows where it has GPU code, and else its best case."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

from breakeven.estimate.complete import best_case
from breakeven.estimate.profile import Profile
from breakeven.keys import Kind
from breakeven.notices import Concern
from breakeven.pipelines.part import Part
from breakeven.pipelines.planner import HOST, Option, Step
from breakeven.rows import Row
from breakeven.series import Case, Series
from breakeven.sides import ANY_CPU, PLAIN_COPIES, RESIDENT


@dataclass(frozen=True)
class StageRows:
    part: Part
    series: Series

    @property
    def may_move(self) -> bool:
        """GPU code that failed at one size is trusted at none, unless there was no right answer there."""
        no_answer = {key.n for key in self.series.failed if key.kind == Kind.CPU}
        return not self.part.cpu_only and all(key.n in no_answer for key in self.series.failed)


def _case(series: Series, n: int) -> Case:
    return next((case for case in series.cases if case.n == n), Case(n, None, []))


def _copies(
    case: Case, way: str, arrays: tuple[str, ...], ns_of: Callable[[float], float]
) -> dict[str, float]:
    """A stage copies all its arrays in one go, and each gets its share of that time."""
    moved = case.declared(way + "_bytes") or 0
    sizes = {array: case.declared("bytes_of_" + array) or 0 for array in arrays}
    total = sum(sizes.values())
    return {
        array: ns_of(moved) * (size / total if total else 1 / len(sizes)) for array, size in sizes.items()
    }


def _measured(part: Part, case: Case, wait_ns: float) -> list[Option]:
    """In a chain only a download waits, so a stage takes the device's time or the host's to queue it."""
    alone, row = RESIDENT.best(case), PLAIN_COPIES.best(case)
    if not (alone and row and {"upload_ns", "download_ns"} <= set(row.counters)):
        return []
    uploads = _copies(case, "upload", part.reads, lambda _: row.counters["upload_ns"])
    downloads = _copies(case, "download", part.writes, lambda _: row.counters["download_ns"])
    # Between copies, as in a chain, the host's caches are colder, and it takes longer to queue the work.
    queueing_ns = max(alone.call_ns, row.counters.get("kernel_ns", 0)) - wait_ns
    return [Option(part.library, max(alone.ns, queueing_ns), uploads, downloads)]


def _cold_ns(case: Case) -> float:
    """How much longer the CPU took on an input that it had not read before."""
    row = ANY_CPU.best(case)
    return max(row.counters.get("new_input_ns", 0) - row.ns, 0) if row else 0


def _on_threads(row: Row, count: float, most: float) -> float:
    """It was timed on one thread, on its best number and on all. A power law joins those times."""
    ns, own = row.call_ns, row.threads
    if count < own:
        end, end_ns = 1.0, row.one_core_ns or own * ns
    elif count > own:
        end, end_ns = most, row.counters.get("all_threads_ns", ns)
    else:
        return ns
    return ns * math.pow(max(end_ns / ns, 1), math.log(count / own, end / own))


@dataclass(frozen=True)
class Costs:
    stages: list[StageRows]
    profile: Profile
    measured: bool  # the profile is of the GPU that ran the stages' own code
    most_threads: float
    wait_ns: float = 0  # what its caller then waits for an empty kernel, beyond the device's time

    @cached_property
    def best_cases(self) -> dict[str, Series]:
        wanted = [one for one in self.stages if one.may_move and (one.part.unported or not self.measured)]
        if self.measured and not self.profile.limits:
            return {}
        return {one.part.stage: best_case(one.series, self.profile) for one in wanted}

    def steps_by_threads(self, n: int) -> list[list[Step]]:
        """A chain's stages share one number of threads, so there is a list for each that suits some stage.

        There are none if a stage has no CPU time at that size.
        """
        cases = [_case(stage.series, n) for stage in self.stages]
        rows = [row for case in cases if (row := ANY_CPU.best(case))]
        if len(rows) < len(cases):
            return []
        on_gpu = [self._on_gpu(stage, cases) for stage in self.stages]
        counts = sorted({row.threads for row in rows})
        most = max(self.most_threads, counts[-1])
        return [
            [
                Step(stage.part, [Option(HOST, _on_threads(row, count, most)), *options])
                for stage, row, options in zip(self.stages, rows, on_gpu, strict=True)
            ]
            for count in counts
        ]

    def _on_gpu(self, stage: StageRows, cases: list[Case]) -> list[Option]:
        part, case = stage.part, cases[stage.part.position]
        measured = _measured(part, case, self.wait_ns) if self.measured and stage.may_move else []
        return [self._with_cold_caches(one, part, cases) for one in measured] + self._perfect(part, case.n)

    def _with_cold_caches(self, option: Option, part: Part, cases: list[Case]) -> Option:
        """The CPU stage at the other end of a copy loses that array from its caches, which it had alone."""

        def slowed(copies: Mapping[str, float], others: dict[str, int]) -> dict[str, float]:
            # One call is a noisy measure, and no cache miss takes as long as the copy itself.
            return {
                array: ns + (min(_cold_ns(cases[others[array]]), ns) if array in others else 0)
                for array, ns in copies.items()
            }

        writers, readers = self._neighbours[part.position]
        return replace(
            option, uploads=slowed(option.uploads, writers), downloads=slowed(option.downloads, readers)
        )

    @cached_property
    def _neighbours(self) -> list[tuple[dict[str, int], dict[str, int]]]:
        """For each stage, which stage last wrote each of its inputs, and which first reads each output."""
        found: list[tuple[dict[str, int], dict[str, int]]] = []
        last_writer: dict[str, int] = {}
        for position, stage in enumerate(self.stages):
            writers = {array: last_writer[array] for array in stage.part.reads if array in last_writer}
            found.append((writers, {}))
            for array, writer in writers.items():
                found[writer][1].setdefault(array, position)
            last_writer |= dict.fromkeys(stage.part.writes, position)
        return found

    @cached_property
    def _libraries(self) -> list[str]:
        """A stage would be ported to whichever library its neighbours use."""
        used = [one.part.library for one in self.stages if one.part.library and self.measured]
        return list(dict.fromkeys(used)) or ["gpu"]

    def _perfect(self, part: Part, n: int) -> list[Option]:
        series, limits = self.best_cases.get(part.stage), self.profile.limits
        if not (series and limits and (alone := RESIDENT.best(case := _case(series, n)))):
            return []
        free = Concern.NO_BUS_RATE() in series.notices or Concern.READS_LITTLE() in series.notices

        def copy_ns(way: str, bus_rate: float, least_ns: float, moved: float) -> float:
            touched = 0 if free else min(moved, case.bytes)  # the rest need not cross the bus
            return max(least_ns, touched / self._rate(way, moved, bus_rate))

        wait_ns = alone.call_ns - alone.ns
        uploads = _copies(case, "upload", part.reads, partial(copy_ns, "upload", limits.upload_rate, 0))
        downloads = _copies(
            case, "download", part.writes, partial(copy_ns, "download", limits.download_rate, wait_ns)
        )
        return [Option(library, alone.ns, uploads, downloads, estimated=True) for library in self._libraries]

    def _rate(self, way: str, moved: float, bus_rate: float) -> float:
        """The best of the like copies that were measured. At the bus's rate, any port would seem to gain."""
        return max((rate for size, rate in self._rates[way] if 2 * size >= moved), default=bus_rate)

    @cached_property
    def _rates(self) -> dict[str, set[tuple[float, float]]]:
        counters = [row.counters for one in self.stages if self.measured for row in one.series.rows()]
        return {
            way: {
                (size, size / ns)
                for one in counters
                if (size := one.get(way + "_bytes")) and (ns := one.get(way + "_ns"))
            }
            for way in ("upload", "download")
        }
