"""The report's tables."""

from breakeven_tools import machine
from breakeven_tools.document import Cell, Number, Table
from breakeven_tools.rows import Row, is_bound
from breakeven_tools.runs import Run
from breakeven_tools.series import ANY_CPU, Case, Series
from breakeven_tools.text import duration, factor, rounded, short_count
from breakeven_tools.verdicts import answers

# One series as each run has it, by the run's label. A single run's label is empty.
Versions = dict[str, Series]

MOST_STEP_SIZES = 4
MOST_LADDER_SIZES = 3


def _time(ns: float) -> Cell:
    return Number(duration(ns), ns)


def _count(count: int | None) -> Cell:
    return "" if count is None else Number(f"{count:,}", count)


def _rate(value: float | None) -> Cell:
    return Number(rounded(value), value) if value else ""


def _share(value: float | None) -> Cell:
    return "" if value is None else Number(f"{value:.1%}", value)


def _titled(label: str, title: str) -> str:
    return f"{label}: {title}" if label else title


def _variants(versions: Versions) -> list[str]:
    return list(dict.fromkeys(variant for series in versions.values() for variant in series.variants()))


def verdict_table(versions: Versions) -> Table:
    each = [answers(series) for series in versions.values()]
    questions = dict.fromkeys(question for answered in each for question in answered)
    return Table(
        ["", *(_titled(label, "is the GPU worth it?") for label in versions)],
        [
            [question, *(answered.get(question, "not measured") for answered in each)]
            for question in questions
        ],
    )


def _rung(case: Case, variant: str) -> list[Cell]:
    row, rival = case.rows.get(variant), ANY_CPU.best(case)
    if not row:
        return ["", "", "", ""]
    speedup: Cell = Number(factor(rival.ns / row.ns), rival.ns / row.ns) if rival else ""
    return [
        _time(row.ns),
        "shared GPU: not scaling" if row.shares_device else speedup,
        _rate(row.counters.get("gb_per_s")),
        "in cache" if row.counters.get("in_cache") else _share(row.counters.get("of_limit")),
    ]


def ladder_tables(versions: Versions) -> list[Table]:
    """A table for each of the largest sizes at which some variant was last measured."""
    last_sizes = {
        max(case.n for case in series.cases if variant in case.rows)
        for series in versions.values()
        for variant in series.variants()
    }
    tables = []
    for n in sorted(last_sizes)[-MOST_LADDER_SIZES:]:
        cases = {label: case for label, series in versions.items() for case in series.cases if case.n == n}
        titles = ["time", "speed-up", "GB/s", "of limit"]
        rows: list[list[Cell]] = [
            [variant, *(cell for case in cases.values() for cell in _rung(case, variant))]
            for variant in _variants(versions)
            if not is_bound(variant) and any(variant in case.rows for case in cases.values())
        ]
        tables.append(Table([f"n={n:,}", *(_titled(label, t) for label in cases for t in titles)], rows))
    return tables


def step_cases(series: Series) -> list[Case]:
    """A few of the sizes at which the most techniques were measured, spread evenly."""
    counts = sorted(len(case.rows) for case in series.cases)
    full = [case for case in series.cases if len(case.rows) >= counts[-MOST_STEP_SIZES:][0]]
    places = {round(i * (len(full) - 1) / (MOST_STEP_SIZES - 1)) for i in range(MOST_STEP_SIZES)}
    return [full[place] for place in sorted(places)]


def step_costs(case: Case) -> dict[str, float]:
    """Nanoseconds a step, by technique. Transfers are no part of a step."""
    return {
        variant: row.ns / (case.steps or 1)
        for variant, row in case.rows.items()
        if variant.startswith(("cpu_", "gpu_", "bound_"))
    }


def step_table(versions: Versions) -> Table:
    columns = [(label, case) for label, series in versions.items() for case in step_cases(series)]
    columns.sort(key=lambda column: column[1].n)
    costs = [step_costs(case) for _, case in columns]
    rows: list[list[Cell]] = [
        [
            variant + (" (wrong on purpose)" if is_bound(variant) else ""),
            *(_time(cost[variant]) if variant in cost else "" for cost in costs),
        ]
        for variant in sorted(_variants(versions), key=is_bound)
        if any(variant in cost for cost in costs)
    ]
    titles = [_titled(label, f"n={case.n:,} ({case.steps:,} steps)") for label, case in columns]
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
    if launch_ns := run.limit("gpu_launch", "call_ns"):
        facts["limit/gpu_launch, as the caller waits"] = duration(launch_ns)
    for row in run.passed():
        if row.key and row.key.workload == "setup":
            size = f", n={row.key.n:,}" if row.key.n > 1 else ""
            facts[f"setup/{row.key.variant}{size}"] = duration(row.ns)
    return facts


def machine_table(runs: list[Run]) -> Table:
    stated = machine.BUILD | machine.SETTINGS | machine.SAMPLING
    each = [
        machine.facts(run, machine.MACHINE)
        | _measured_facts(run)
        | machine.facts(run, stated)
        | {"date": str(run.context.get("date", "unknown"))}
        for run in runs
    ]
    titles = dict.fromkeys(title for facts in each for title in facts)
    return Table(
        ["", *(run.label for run in runs)],
        [[title, *(facts.get(title, "") for facts in each)] for title in titles],
    )


def _listed(row: Row) -> list[Cell]:
    key = row.key
    name: list[Cell] = [row.name, "", "", "", ""]
    if key:
        name = [key.workload, key.variant, key.type, _count(key.n), _count(key.steps)]
    if row.error:
        return [*name, "", "", "", "", "", "failed: " + row.error]
    rate, of_limit = _rate(row.counters.get("gb_per_s")), _share(row.counters.get("of_limit"))
    return [*name, _time(row.ns), _time(row.call_ns), rate, of_limit, _share(row.noise), row.label]


def all_rows_table(runs: list[Run]) -> Table:
    header = [
        "workload",
        "variant",
        "type",
        "n",
        "steps",
        "time",
        "call",
        "GB/s",
        "of limit",
        "noise",
        "note",
    ]
    names = dict.fromkeys(name for run in runs for name in run.rows)
    rows = [[run.label, *_listed(run.rows[name])] for name in names for run in runs if name in run.rows]
    first = 0 if len(runs) > 1 else 1
    return Table(["run", *header][first:], [row[first:] for row in rows], interactive=True)
