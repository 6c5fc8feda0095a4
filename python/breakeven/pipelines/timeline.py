"""Draws where a pipeline's time goes, with no GPU and with its best placement."""

from breakeven.document import Picture
from breakeven.pipelines.planner import Schedule, Work
from breakeven.pipelines.plans import Placement, Plan
from breakeven.report import canvas
from breakeven.report.canvas import Canvas
from breakeven.text import duration

_COLOURS = {
    Work.CPU: canvas.ORANGE,
    Work.GPU: canvas.GREEN,
    Work.UPLOAD: canvas.SKY,
    Work.DOWNLOAD: canvas.PURPLE,
}
LETTERS_ACROSS = 110  # the most that fit on the time axis
LEAST_ZOOM = 3


def timeline(plan: Plan, placement: Placement) -> Canvas:
    bars = {"all on the CPU": placement.all_cpu.schedule}
    if plan.measured and placement.best.schedule.estimated:
        bars["with today's code"] = placement.today.schedule
    bars["best placement"] = placement.best.schedule
    longest = max(schedule.ns for schedule in bars.values())
    lines: list[tuple[str, Schedule, int]] = []
    for title, schedule in bars.items():
        lines.append((title, schedule, 1))
        if (zoom := int(longest / schedule.ns)) >= LEAST_ZOOM:
            lines.append((f"the same, magnified {zoom:,}×", schedule, zoom))
    sheet = Canvas([""], 1, height=0.6 * len(lines) + 0.6)
    axes = sheet.panel("", 0, f"{canvas.shortened(plan.title, 80)}, n={placement.n:,}")
    labels: set[str] = set()
    for line, (_, schedule, zoom) in enumerate(lines):
        start = 0.0
        for span in schedule.spans:
            width = zoom * span.ns
            label, hatch = (f"{span.work} (best case)", "//") if span.estimated else (span.work, None)
            look = {"color": _COLOURS[span.work], "edgecolor": "white", "hatch": hatch}
            axes.barh(line, width, 0.7, start, label=None if label in labels else label, **look)
            labels.add(label)
            room = int(LETTERS_ACROSS * width / longest)
            if span.work in (Work.CPU, Work.GPU) and room > 2:
                axes.text(
                    start + width / 2, line, canvas.shortened(span.stage, room), ha="center", va="center"
                )
            start += width
        axes.text(start, line, " " + duration(schedule.ns), va="center")
    axes.set_yticks(range(len(lines)), [title for title, _, _ in lines])
    axes.invert_yaxis()
    axes.set(xlim=(0, 1.1 * longest), xlabel="predicted time")
    axes.xaxis.set_major_formatter(lambda ns, _: duration(ns, digits=False))
    return sheet


def timeline_picture(plan: Plan, file_name: str) -> Picture:
    """At the largest size."""
    png = timeline(plan, plan.placements[-1]).png()
    return Picture(file_name, f"{plan.title}: the stages and transfers in time", png)
