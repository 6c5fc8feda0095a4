"""A pipeline's plans in words and tables."""

from breakeven.document import Block, Bullets, Cell, Paragraph, number, table_of
from breakeven.notices import Concern
from breakeven.pipelines.planner import HOST, Step
from breakeven.pipelines.plans import Placement, Plan, Timed
from breakeven.series import Basis, cost_of_a_million
from breakeven.text import duration, factor, listed, rounded

MARK = "*"


def blocks_of(plan: Plan) -> list[Block]:
    lines = [
        _line(one, timed)
        for one in plan.placements
        for timed in ([one.best, one.today] if plan.measured and one.best.schedule.estimated else [one.best])
    ]
    last = plan.placements[-1]
    notes = [*_porting(plan), *_costs(plan), *map(str, plan.notices)]
    if plan.gpu_start_ns and any(one.best.schedule.on_gpu for one in plan.placements):
        notes.append(str(Concern.GPU_START(duration(plan.gpu_start_ns))))
    if any(option.estimated for one in plan.placements for step in one.steps for option in step.options):
        notes.insert(0, f"{MARK} marks a {Basis.BEST_CASE}, and a placement with one cannot be run.")
    return [
        Paragraph(f"{plan.title}: which stages belong on the GPU?"),
        table_of(lines, folds=True),
        Paragraph(f"The stages at n={last.n:,}:"),
        table_of(list(map(_stage_line, last.steps))),
        *([Bullets(notes)] if notes else []),
    ]


def _line(placement: Placement, timed: Timed) -> dict[str, Cell]:
    schedule = timed.schedule
    estimated = {span.stage for span in schedule.spans if span.estimated}
    return {
        "n": number(placement.n),
        "on the GPU": ", ".join(name + MARK * (name in estimated) for name in schedule.on_gpu) or "nothing",
        "all on the CPU": number(placement.all_cpu_ns, duration),
        "predicted": number(schedule.ns, duration),
        "measured": number(timed.measured_ns, duration),
        "speed-up": number(placement.all_cpu_ns / (timed.measured_ns or schedule.ns), factor)
        if schedule.on_gpu
        else "",
    }


def _stage_line(step: Step) -> dict[str, Cell]:
    line: dict[str, Cell] = {"stage": step.part.stage, "CPU": number(step.options[0].ns, duration)}
    if gpu := next((option for option in step.options if option.place != HOST), None):
        times = {"upload": sum(gpu.uploads.values()), "GPU": gpu.ns, "download": sum(gpu.downloads.values())}
        line["stage"] = step.part.stage + MARK * gpu.estimated
        line |= {title: number(ns, duration) for title, ns in times.items()}
    return line


def _porting(plan: Plan) -> list[str]:
    last = plan.placements[-1]
    worth = [f"{name} ({duration(ns)})" for name, ns in last.port_next if ns > 0]
    if worth:
        return [f"Port next, with the most that each could save at n={last.n:,}: {listed(worth)}."]
    estimated = any(option.estimated for step in last.steps for option in step.options)
    return [f"No further port could save time at n={last.n:,}."] if last.port_next and estimated else []


def _costs(plan: Plan) -> list[str]:
    if not (prices := plan.prices):
        return []
    last, n = plan.placements[-1], plan.cheaper_from_n
    on_cpu = rounded(cost_of_a_million(last.all_cpu_ns, prices.cpu))
    on_gpu = rounded(cost_of_a_million(last.best.schedule.ns, prices.gpu))
    verb = "could be" if last.best.schedule.estimated else "is"
    return [
        f"A million calls at n={last.n:,} cost {on_cpu} on the CPU's machine and {on_gpu} on the GPU's. "
        + (f"The GPU {verb} cheaper from n={n:,}." if n else "The GPU does not pay at that size.")
    ]
