"""The report's tables."""

import math
from collections.abc import Iterable, Mapping

from breakeven import machine
from breakeven.answers.summary import calls_table
from breakeven.answers.verdicts import verdicts
from breakeven.document import Block, Cell, Paragraph, Table, number
from breakeven.keys import Kind, axes_text
from breakeven.rows import Row
from breakeven.runs import Run
from breakeven.series import Case, Series
from breakeven.sides import ANY_CPU
from breakeven.text import duration, factor, in_units, rounded, short_count

# One series as each run has it, by the run's label. A single run's label is empty.
Versions = dict[str, Series]

MOST_STEP_SIZES = 4
MOST_LADDER_SIZES = 3
FLOATING_POINT = ("f16", "bf16", "f32", "f64", "c64", "c128")
_ALL_COLUMNS = (
    *("run", "workload", "variant", "type", "n", "steps", "axes"),
    *("time", "call", "GB/s", "of limit", "arithmetic", "noise", "note"),
)
_OPTIONAL_COLUMNS = ("run", "axes", "arithmetic")


def _share(value: float | None) -> Cell:
    return number(value, "{:.1%}".format)


def titled(label: str, text: object) -> str:
    return f"{label}: {text}" if label else str(text)


def _side_by_side(
    corner: str, columns: Mapping[str, Mapping[str, Cell]], order: Iterable[str] = (), missing: str = ""
) -> Table:
    """Each column has its cells by the lines' names. Those come in this order, or else as first seen."""
    names = dict.fromkeys([*order, *(name for cells in columns.values() for name in cells)])
    return Table(
        [corner, *columns], [[n, *(cells.get(n, missing) for cells in columns.values())] for n in names]
    )


def bounds(versions: Versions) -> set[str]:
    """The variants that are wrong on purpose."""
    cases = [case for series in versions.values() for case in series.cases]
    return {variant for case in cases for variant, row in case.rows.items() if row.kind == Kind.BOUND}


def _rates(row: Row) -> dict[str, Cell]:
    operations = row.counters.get("operations_per_second", 0)
    unit = "FLOP/s" if row.key and row.key.type in FLOATING_POINT else "op/s"
    return {
        "GB/s": number(row.counters.get("gb_per_s") or None, rounded),
        "of limit": _share(row.counters.get("of_limit")),
        "arithmetic": number(operations, lambda rate: in_units(rate, unit)) if operations > 0 else "",
    }


def verdict_table(versions: Versions) -> Table:
    columns = {titled(label, s.marked("is the GPU worth it?")): verdicts(s) for label, s in versions.items()}
    return _side_by_side("", columns, missing="not measured")


def calls_tables(versions: Versions) -> list[Block]:
    return [
        block
        for label, series in versions.items()
        if (table := calls_table(series))
        for block in [*([Paragraph(label)] if label else []), *table]
    ]


def _rung(case: Case, row: Row) -> dict[str, Cell]:
    rival = ANY_CPU.ns(case)
    # The time of several calls cannot be held against that of one.
    speedup = rival / row.call_ns if rival and row.counters.get("calls", 1) == 1 else None
    return {
        "best setting": axes_text(row.key.tuning) if row.key else "",
        "caller waits": number(row.call_ns, duration),
        "speed-up": "shared GPU: not scaling" if row.shares_device else number(speedup, factor),
        "device time": number(row.ns, duration) if row.kind == Kind.GPU else "",
        "on one core": number(row.one_core_ns, duration),
        **_rates(row),
        **({"of limit": "in cache"} if row.counters.get("in_cache") else {}),
        "of FMA limit": _share(row.counters.get("of_fma_limit")),
    }


def _ladder(n: int, cases: dict[str, Case]) -> Table:
    """The fastest first, by what the caller waits. A column with nothing in it is left out."""
    waits: dict[str, float] = {}
    columns: dict[str, dict[str, Cell]] = {}
    for label, case in cases.items():
        for variant, row in case.rows.items():
            if row.kind != Kind.BOUND:
                waits[variant] = min(waits.get(variant, math.inf), row.call_ns)
                for title, cell in _rung(case, row).items():
                    columns.setdefault(titled(label, title), {})[variant] = cell
    columns = {title: cells for title, cells in columns.items() if any(cells.values())}
    return _side_by_side(f"n={n:,}", columns, sorted(waits, key=waits.__getitem__))


def ladder_tables(versions: Versions) -> list[Table]:
    """A table for each of the largest sizes at which some variant was last measured."""
    last_sizes = {
        max(case.n for case in series.cases if variant in case.rows)
        for series in versions.values()
        for variant in series.variants()
    }
    return [
        _ladder(n, {label: c for label, series in versions.items() for c in series.cases if c.n == n})
        for n in sorted(last_sizes)[-MOST_LADDER_SIZES:]
    ]


def step_cases(series: Series) -> list[Case]:
    """A few of the sizes at which the most techniques were measured, spread evenly."""
    counts = sorted(len(case.rows) for case in series.cases)
    full = [case for case in series.cases if len(case.rows) >= counts[-MOST_STEP_SIZES:][0]]
    places = {round(i * (len(full) - 1) / (MOST_STEP_SIZES - 1)) for i in range(MOST_STEP_SIZES)}
    return [full[place] for place in sorted(places)]


def step_costs(case: Case) -> dict[str, float]:
    """Nanoseconds a step, by technique. Transfers are no part of a step."""
    return {
        variant: row.ns / case.steps_taken
        for variant, row in case.rows.items()
        if row.kind in (Kind.CPU, Kind.GPU, Kind.BOUND)
    }


def step_table(versions: Versions) -> Table:
    columns = [(label, case) for label, series in versions.items() for case in step_cases(series)]
    columns.sort(key=lambda column: column[1].n)
    costs, wrong = [step_costs(case) for _, case in columns], bounds(versions)
    variants = dict.fromkeys(variant for series in versions.values() for variant in series.variants())
    rows = [
        [
            variant + (" (wrong on purpose)" if variant in wrong else ""),
            *(number(cost.get(variant), duration) for cost in costs),
        ]
        for variant in sorted(variants, key=wrong.__contains__)
        if any(variant in cost for cost in costs)
    ]
    titles = [titled(label, f"n={case.n:,} ({case.steps:,} steps)") for label, case in columns]
    return Table(["technique", *titles], rows)


def _measured_facts(run: Run) -> dict[str, str]:
    facts = {}
    for title, key, scale, unit in [
        ("GPU multiprocessors", "gpu_sms", 1, ""),
        ("GPU memory", "gpu_memory_bytes", 2**30, " GiB"),
        ("GPU L2 cache", "gpu_l2_bytes", 2**20, " MiB"),
        ("CPU last-level cache", "cpu_cache_bytes", 2**20, " MiB"),
        ("GPU memory, rated", "gpu_rated_gb_per_s", 1, " GB/s"),
    ]:
        if value := machine.quantity(run, key):
            facts[title] = rounded(value / scale) + unit
    for variant in ("gpu_copy", "upload", "download", "cpu_copy"):
        if rate := run.limit(variant, "gb_per_s"):
            facts[f"limit/{variant}"] = f"{rounded(rate)} GB/s"
    for type_name in ("f32", "f64", "u32"):
        if rate := run.limit("gpu_arithmetic", "operations_per_second", type_name):
            facts[f"limit/gpu_arithmetic, {type_name}"] = f"{short_count(rate)} operations/s"
        if rate := run.limit("gpu_fma", "operations_per_second", type_name):
            facts[f"limit/gpu_fma, {type_name}"] = in_units(rate, "FLOP/s")
    if launch_ns := run.limit("gpu_launch", "call_ns"):
        facts["limit/gpu_launch, as the caller waits"] = duration(launch_ns)
    for row in run.passed():
        if row.key and row.key.workload == "setup":
            size = f", n={row.key.n:,}" if row.key.n > 1 else ""
            facts[f"setup/{row.key.variant}{size}"] = duration(row.ns)
    return facts


def machine_table(runs: list[Run]) -> Table:
    stated = machine.BUILD | machine.SETTINGS | machine.SAMPLING
    columns = {
        run.label: machine.facts(run, machine.MACHINE)
        | _measured_facts(run)
        | machine.facts(run, stated)
        | {"date": str(run.context.get("date", "unknown"))}
        for run in runs
    }
    return _side_by_side("", columns)


def _listed(row: Row) -> dict[str, Cell]:
    key = row.key
    cells: dict[str, Cell] = {"workload": row.name}
    if key:
        cells = {"workload": key.workload, "variant": key.variant, "type": key.type}
        cells |= {"n": number(key.n), "steps": number(key.steps), "axes": axes_text(key.problem + key.tuning)}
    if row.error:
        return cells | {"note": "failed: " + row.error}
    return cells | {
        "time": number(row.ns, duration),
        "call": number(row.call_ns, duration),
        **_rates(row),
        "noise": _share(row.noise),
        "note": row.label,
    }


def all_rows_table(runs: list[Run]) -> Table:
    names = dict.fromkeys(name for run in runs for name in run.rows)
    listed = [
        _listed(run.rows[name]) | {"run": run.label if len(runs) > 1 else ""}
        for name in names
        for run in runs
        if name in run.rows
    ]
    header = [t for t in _ALL_COLUMNS if t not in _OPTIONAL_COLUMNS or any(row.get(t) for row in listed)]
    return Table(header, [[row.get(title, "") for title in header] for row in listed], interactive=True)
