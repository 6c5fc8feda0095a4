"""The figures and passages from the runs in tests/tools/data, which `scripts/publish` does not repeat."""

import io
from contextlib import redirect_stdout
from dataclasses import replace
from functools import cache

from breakeven_tools import cli
from breakeven_tools.answers.calls import call_costs
from breakeven_tools.compare import outline
from breakeven_tools.compare.gate import Comparison, outcome
from breakeven_tools.compare.judgement import Verdict
from breakeven_tools.compare.saved import judge_rows
from breakeven_tools.compare.variants import judge_variants, variant_of
from breakeven_tools.estimate.models import BestCase
from breakeven_tools.keys import Kind
from breakeven_tools.limits import limits_of
from breakeven_tools.rows import Row
from breakeven_tools.runs import Run, load
from breakeven_tools.series import series_of
from breakeven_tools.sides import RESIDENT, TRANSFERS
from breakeven_tools.text import rounded
from manual.layout import printed, table
from manual.published import ROOT

RECORDED = ROOT / "tests/tools/data/h100"
REPEATS = [ROOT / f"tests/tools/data/release-1.0/h100/suite-{run}.json" for run in (1, 2)]
CALLS = (8, 64, 1024)

# --- scripts/explain ---


def explanation(recording: str, name: str) -> str:
    files = [f"--run={RECORDED}/explain/{recording}.json", f"--counters={RECORDED}/explain/{recording}.csv"]
    with redirect_stdout(io.StringIO()) as output:
        cli.main(["explain", *files, f"--benchmark_filter=^{name}"])
    return printed(output.getvalue().split("\n\n")[1])


def mistake_us(name: str) -> str:
    """What the caller waits."""
    (found,) = (
        row for row in load(RECORDED / "explain/mistakes.json").passed() if row.name.startswith(name + "/")
    )
    return rounded(found.call_ns / 1e3)


# --- Predictions ---


def predicted_calls() -> str:
    lines = []
    for workload in ("add", "gemm", "spmv"):
        (series,) = series_of(load(RECORDED / f"calls/{workload}-1.json"))
        runs = {calls: load(RECORDED / f"calls/{workload}-{calls}.json").passed() for calls in CALLS}
        ratios, predicted, measured = [], [], []
        for case, costs in zip(series.cases, call_costs(series), strict=True):
            real = {
                calls: next(r for r in rows if r.key and r.key.n == case.n) for calls, rows in runs.items()
            }
            device_ns = {row.setting: row.ns for row in case.every_row if row.kind == Kind.GPU}
            fair = {k: row for k, row in real.items() if device_ns[row.around] < 2 * min(device_ns.values())}
            ratios += [costs.resident_ns(calls) / row.ns for calls, row in fair.items()]
            further_ns = (real[1024].ns - real[8].ns) / (1024 - 8)
            seen = replace(costs, first_call_ns=real[8].ns - 7 * further_ns, further_call_ns=further_ns)
            predicted.append(str(costs.calls_to_repay()))
            measured.append(str(seen.calls_to_repay()))
        sizes = f"{series.cases[0].n:,} to {series.cases[-1].n:,}"
        lines.append(
            [
                workload,
                sizes,
                f"{min(ratios):.2f} to {max(ratios):.2f}",
                *map(", ".join, (predicted, measured)),
            ]
        )
    header = [
        "predicted time over measured",
        "calls that repay the transfers at each n, predicted",
        "and measured",
    ]
    return table(["workload", "n", *header], lines, text_columns=5)


def closest_to_best_case() -> str:
    """The least that a measured row of an example took, over the time of a perfect kernel."""
    limits = limits_of(load(RECORDED / "calls/add-1.json"))
    assert limits
    sides = {Kind.GPU: RESIDENT, Kind.TRANSFER: TRANSFERS}
    shares = []
    for path in [*RECORDED.glob("examples/*.json"), *RECORDED.glob("calls/[gs]*-1.json")]:
        run = load(path)
        own = replace(limits, launch_ns=run.limit("gpu_launch", "call_ns") or limits.launch_ns)
        shares += [
            row.call_ns / best.ns
            for series in series_of(run)
            for case in series.cases
            for row in case.every_row
            if row.kind in sides and (best := BestCase(own, series.type).predict(sides[row.kind], case))
        ]
    return rounded(min(shares))


# --- scripts/compare ---


@cache
def _repeats() -> list[Run]:
    return list(map(load, REPEATS))


def _compared(slowed: str = "", factor: float = 1) -> Comparison:
    """The two runs of one build, with the second's times of one variant multiplied."""
    old, new = _repeats()

    def planted(row: Row) -> Row:
        return (
            Row(row.name, [row.entries[0] | {"real_time": row.ns * factor}])
            if variant_of(row) == slowed
            else row
        )

    rows = judge_rows([(row, planted(new.rows[row.name])) for row in old.passed()], {})
    return Comparison(old, new, rows, judge_variants(rows))


def comparison() -> str:
    whole = _compared("scan/gpu_tuned/f32", 1.1)
    shown = [row for row in whole.rows if row.name.startswith("scan/") and f"/n:{2**28}/" in row.name]
    return printed(outline.for_terminal(replace(whole, rows=shown, variants=[]), "").split("\n\n")[0])


def too_noisy(what: str) -> str:
    """What is "rows" or "variants"."""
    return str(sum(one.verdict == Verdict.NOISY for one in getattr(_compared(), what)))


def compared(what: str) -> str:
    return str(len(getattr(_compared(), what)))


def slowdowns_caught() -> str:
    lines = []
    for percent, kinds, title in [
        (20, (Kind.CPU, Kind.TRANSFER), "a CPU or `e2e_` variant"),
        (15, (Kind.CPU, Kind.TRANSFER), "a CPU or `e2e_` variant"),
        (10, (Kind.GPU,), "a GPU variant"),
    ]:
        variants = [one.name for one in _compared().variants if one.kind in kinds]
        caught = sum(outcome(_compared(one, 1 + percent / 100), 0.05, False)[0] != 0 for one in variants)
        lines.append([f"{percent}% on {title}", f"{caught} of {len(variants)}"])
    return table(["slow-down", "variants for which the comparison fails"], lines)


def busy_host_gb_per_s(limit: str) -> str:
    return rounded(_repeats()[0].limit(limit, "gb_per_s") or 0)
