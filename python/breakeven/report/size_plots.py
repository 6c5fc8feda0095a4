"""Plots against size: the speed-up of every workload, and the time and bandwidth of one."""

import numpy as np
from matplotlib.axes import Axes

from breakeven.answers.answer import Answer, answer, answers
from breakeven.keys import axes_text
from breakeven.machine import headline
from breakeven.report import canvas
from breakeven.report.canvas import Canvas, Pen, draw_line, log_axis, plain, shortened
from breakeven.report.tables import Versions
from breakeven.runs import Run
from breakeven.series import Basis, Series, main_series, one_for_each_workload
from breakeven.sides import (
    ALL_CORES,
    ONE_CORE,
    RESIDENT,
    SIDES,
    TRANSFERS,
    Side,
    strongest_cpu,
)
from breakeven.text import duration, rounded, short_count

_PENS = {
    ONE_CORE: (canvas.ORANGE, "v"),
    ALL_CORES: (canvas.VERMILION, "s"),
    RESIDENT: (canvas.BLUE, "o"),
    TRANSFERS: (canvas.GREEN, "^"),
}
_LIMITS = {"gpu_copy": RESIDENT, "upload": TRANSFERS, "cpu_copy": ALL_CORES}
_SPEEDUP_TITLES = {RESIDENT: "Data already on the GPU", TRANSFERS: "With transfers from ordinary memory"}
_SPEEDUP_FLOOR = 0.002  # below this, a loss says nothing more
_RING = {"marker": "o", "markersize": 10, "markerfacecolor": "none", "markeredgewidth": 1.5, "linestyle": ""}


def workload_pens(runs: dict[str, Run]) -> dict[str, Pen]:
    """The same in every plot. Workloads beyond the palette are left out of those that show them together."""
    workloads = dict.fromkeys(series.workload for run in runs.values() for series in main_series(run))
    return dict(zip(workloads, canvas.PENS, strict=False))


def _lines(every_series: list[Series], pens: dict[str, Pen]) -> list[tuple[Series, Pen]]:
    """One for each workload, or for each setting of a workload that is alone."""
    main = one_for_each_workload(every_series)
    settings = [series for series in every_series if not series.over_steps]
    if len(main) == 1 < len(settings):
        return list(zip(settings, canvas.PENS, strict=False))
    return [(series, pens[series.workload]) for series in main if series.workload in pens]


def _races(lines: list[tuple[Series, Pen]], side: Side) -> list[tuple[Answer, Pen]]:
    return [(found, pen) for series, pen in lines if (found := answer(series, strongest_cpu(series), side))]


def _crossings(found: Answer) -> list[float]:
    return [change.size for change in found.changes if change.bracket]


def speedup_plot(runs: dict[str, Run], answering: dict[str, list[Series]]) -> bytes | None:
    sheet = speedup_canvas(runs, answering)
    return sheet.png(legend_columns=5) if sheet else None


def speedup_canvas(runs: dict[str, Run], answering: dict[str, list[Series]]) -> Canvas | None:
    pens = workload_pens(runs)
    races = {
        (label, side): _races(_lines(answering[run.label], pens), side)
        for label, run in runs.items()
        for side in _SPEEDUP_TITLES
    }
    results = [result for found in races.values() for result, _ in found]
    if not results:
        return None
    points = [point for result in results for point in result.points]
    floor = min(_SPEEDUP_FLOOR, *(max(point.speedup for point in result.points) for result in results))
    sizes = [point.n for point in points if point.speedup >= floor]
    speedups = [1, *(max(floor, point.speedup) for point in points)]
    labels = list(dict.fromkeys(label for (label, _), found in races.items() if found))
    sheet = Canvas(labels, 2)
    for label in labels:
        for index, (side, title) in enumerate(_SPEEDUP_TITLES.items()):
            axes = sheet.panel(label, index, title)
            axes.set(xscale="log", yscale="log", xlim=(min(sizes) / 1.6, max(sizes) * 1.6))
            axes.set_ylim(min(speedups) / 2, max(speedups) * 2.5)
            _draw_speedups(axes, races[label, side])
    if any(map(_crossings, results)):
        axes.plot([], [], color=canvas.BLACK, label="break-even", **_RING)
    if len(labels) == 1:
        sheet.set_title(_title(runs[labels[0]], answering[runs[labels[0]].label]))
    return sheet


def _title(run: Run, every_series: list[Series]) -> str:
    if all(series.origin for series in every_series):
        return f"Not measured: an estimate for the {every_series[0].gpu}"
    return headline(run)


def _draw_speedups(axes: Axes, races: list[tuple[Answer, Pen]]) -> None:
    axes.axhspan(axes.get_ylim()[0], 1, color="#f2f2f2", zorder=0)
    axes.axhline(1, color=canvas.BLACK, linewidth=1)
    axes.text(0.02, 0.97, "the GPU wins", transform=axes.transAxes, va="top", color=canvas.GREY)
    axes.text(0.98, 0.03, "the CPU wins", transform=axes.transAxes, ha="right", color=canvas.GREY)
    for found, pen in races:
        draw_line(axes, {p.n: p.speedup for p in found.points}, pen, _legend_name(found.series))
        for size in _crossings(found):
            axes.plot(size, 1, color=pen[0], zorder=5, **_RING)
    log_axis(axes.xaxis, "n", short_count)
    log_axis(axes.yaxis, "speed-up over the best CPU row", lambda value: plain(value) + "×")


def _legend_name(series: Series) -> str:
    """The steps decide how much work a transfer buys, so a line cannot be read without them."""
    steps = dict.fromkeys(f"{case.steps:,}" for case in (series.cases[0], series.cases[-1]) if case.steps)
    details = [shortened(axes_text(series.problem), 32), f"{' down to '.join(steps)} steps" if steps else ""]
    details += [] if series.basis == Basis.MEASURED else [series.basis]
    text = ", ".join(filter(None, details))
    return shortened(series.workload, 24) + (f" ({text})" if text else "")


def scaling_plot(versions: Versions, runs: dict[str, Run]) -> bytes | None:
    drawn = {
        label: series
        for label, series in versions.items()
        if sum(any(side.best(case) for side in SIDES) for case in series.cases) > 1
    }
    if not drawn:
        return None
    sheet = Canvas(list(drawn), 2)
    for label, series in drawn.items():
        _draw_times(sheet.panel(label, 0, "Time, as the caller waits"), series)
        _draw_rates(sheet.panel(label, 1, "Throughput, by each row's own time"), series, runs[label])
    return sheet.png(series.title)


def _draw_times(axes: Axes, series: Series) -> None:
    lines, cases = {}, series.deciding_cases()
    for side, pen in _PENS.items():
        lines[side] = {c.n: ns / c.steps_taken for c in cases if (ns := side.ns(c))}
        draw_line(axes, lines[side], pen, side.title)
    for found in answers(series):
        for size in _crossings(found):
            ns = np.exp(np.interp(np.log(size), *np.log(list(lines[found.gpu].items())).T))
            axes.plot(size, ns, color=canvas.BLACK, label="break-even", **_RING)
    log_axis(axes.xaxis, "n", short_count)
    log_axis(axes.yaxis, "time a step" if series.iterated else "time", lambda ns: duration(ns, digits=False))


def _draw_rates(axes: Axes, series: Series, run: Run) -> None:
    moves_bytes = any(row.counters.get("gb_per_s") for case in series.cases for row in case.rows.values())
    counter = "gb_per_s" if moves_bytes else "items_per_second"
    for side, pen in _PENS.items():
        rates = {
            # A row's counters are of its fastest thread count, which one core falls short of.
            case.n: row.counters.get(counter, 0) * row.call_ns / ns
            for case in series.deciding_cases()
            if (row := side.best(case)) and (ns := side.ns(case))
        }
        draw_line(axes, {n: rate for n, rate in rates.items() if rate > 0}, pen)
    if not axes.lines:
        axes.set_axis_off()
        return
    for (variant, side), dashes in zip(_LIMITS.items(), ["--", "-.", ":"], strict=True):
        if moves_bytes and (limit := run.limit(variant, "gb_per_s")):
            # Several runs share a legend, and differ in their figures.
            name = f"limit/{variant}" + (f", {rounded(limit)} GB/s" if len(axes.figure.axes) == 2 else "")
            axes.axhline(limit, color=_PENS[side][0], linestyle=dashes, linewidth=1.2, label=name)
    log_axis(axes.xaxis, "n", short_count)
    log_axis(axes.yaxis, *(("GB/s", plain) if moves_bytes else ("items a second", short_count)))
