"""Weighs the evidence on one row."""

from dataclasses import dataclass, replace

from breakeven_tools.estimate.models import BestCase
from breakeven_tools.explain import from_counters, from_times
from breakeven_tools.explain.causes import Finding
from breakeven_tools.explain.counters import Counters
from breakeven_tools.keys import Json, Kind
from breakeven_tools.limits import Limits
from breakeven_tools.rows import Row
from breakeven_tools.series import Case
from breakeven_tools.sides import RESIDENT, TRANSFERS
from breakeven_tools.text import duration, factor, in_units

LEAST_SHARE = 0.25  # of the caller's time, for a cause to be named


@dataclass(frozen=True)
class Diagnosis:
    row: Row
    findings: list[Finding]  # the weightiest first
    best_case_ns: float | None
    counters: Counters | None

    def sentences(self) -> list[str]:
        lines = ["No cause stands out."]
        if self.findings:
            first, *others = self.findings
            lines = [f"It is held back by {first.cause.title}: {first.evidence}."]
            lines += [f"Also by {other.cause.title}: {other.evidence}." for other in others]
        if self.best_case_ns:
            gain = max(1, self.row.call_ns / self.best_case_ns)
            lines.append(
                f"A perfect kernel would take {duration(self.best_case_ns)}, so there is at most {factor(gain)} to win."
            )
        if self.findings:
            lines.append(f"{self.findings[0].cause.cure} See {self.findings[0].cause.example}.")
        if facts := self._kernel_facts():
            lines.append(
                f"Its longest kernel has {facts['blocks']:,} blocks of {facts['threads']:,} threads, with "
                f"{facts['registers']} registers a thread and {facts['shared_bytes']:,} bytes of shared memory a block. "
                f"Occupancy is {facts['occupancy']:.0%} of a possible {facts['possible_occupancy']:.0%}. The call moves "
                f"{in_units(facts['memory_bytes'], 'B')} to and from memory, and declares {in_units(self.row.bytes, 'B')}."
            )
        return lines

    def as_json(self) -> Json:
        return {
            "name": self.row.name,
            "causes": [finding.cause.name for finding in self.findings],
            "call_ns": self.row.call_ns,
            "best_case_ns": self.best_case_ns,
            "declared_bytes": self.row.bytes,
            "findings": [
                {
                    "cause": f.cause.name,
                    "share": f.share,
                    "evidence": f.evidence,
                    "try": f.cause.cure,
                    "see": f.cause.example,
                }
                for f in self.findings
            ],
            "kernel": self._kernel_facts(),
        }

    def _kernel_facts(self) -> Json | None:
        counters = self.counters
        if not counters:
            return None
        launches = launch_count(self.row, counters)
        moved = counters.total("bytes_read", "bytes_written") * launches / len(counters.launches)
        facts: Json = {"name": counters.kernel, "launches": launches, "memory_bytes": moved}
        facts |= {
            name: round(counters.of_kernel(name))
            for name in ("blocks", "threads", "registers", "shared_bytes")
        }
        return facts | {name: counters.of_kernel(name) for name in ("occupancy", "possible_occupancy")}


def launch_count(row: Row, counters: Counters) -> int:
    """Where only the first few were profiled: as many as would fill the row's time, but at most one a step."""
    profiled = len(counters.launches)
    if counters.complete:
        return profiled
    filling = round(profiled * row.ns / max(counters.total("ns"), 1))
    return max(profiled, min(filling, row.key.steps) if row.key and row.key.steps else filling)


def diagnose(row: Row, limits: Limits | None, counters: Counters | None) -> Diagnosis:
    on_gpu = row.kind == Kind.GPU
    findings = _on_gpu(row, limits, counters) if on_gpu else list(from_times.on_host(row))
    findings = sorted((f for f in findings if f.share >= LEAST_SHARE), key=lambda f: -f.share)
    best = None
    if limits and row.key and row.kind in (Kind.GPU, Kind.TRANSFER):
        case = Case(row.key.n, row.key.steps, [row])
        best = BestCase(limits, row.key.type).predict(RESIDENT if on_gpu else TRANSFERS, case)
    return Diagnosis(row, findings, best.ns if best else None, counters)


def _on_gpu(row: Row, limits: Limits | None, counters: Counters | None) -> list[Finding]:
    kernel_share = 1.0
    findings = []
    if limits:
        launching = from_times.launches(row, limits, launch_count(row, counters) if counters else 1)
        if at_limit := list(from_times.gpu_limits(row, limits)):
            return [launching, *at_limit]  # whatever else the counters show is costing little
        findings, kernel_share = [launching], 1 - launching.share
        if not counters and launching.share < LEAST_SHARE:
            findings += from_times.slow_steps(row, limits)
    if counters:
        findings += [replace(f, share=f.share * kernel_share) for f in from_counters.findings(counters)]
    return findings
