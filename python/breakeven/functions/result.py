"""What a search or a measurement found, as data, as text and in a notebook."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from breakeven import machine
from breakeven.answers import summary
from breakeven.document import Block, Bullets, Paragraph, Picture, as_plain_text
from breakeven.errors import UsageError
from breakeven.estimate.choice import Choice, answering_series
from breakeven.grouping import grouped
from breakeven.merge import json_text
from breakeven.notices import Notice
from breakeven.pipelines.plans import plans_of
from breakeven.report import page, tables
from breakeven.report.writing import write_report
from breakeven.rows import Row
from breakeven.runs import Run, run_of
from breakeven.saving import guarding, save_file
from breakeven.series import series_of
from breakeven.text import duration, listed

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure

LEAST_COMPILING_NS = 5e7
ESTIMATE_HINT = ' For an estimate from CPU functions alone, pass gpu="h100".'


class Result:
    """Printed, or as a notebook cell's value, it shows the verdicts and the times at the largest size.

    Attributes:
        rows: The entries of the JSON that `save` writes, as dicts. Times are in nanoseconds.
        answers: The verdicts, as `breakeven WORKLOAD --format=json` gives them.
        ok: True if no row failed.
        failures: The message of each failed row, with any traceback, by the row's name.
        left_out: Why each of the rows that could not run did not, by the row's name.
    """

    def __init__(self, run: Run, choice: Choice) -> None:
        self._inputs = [profile.file for profile in choice.profiles if profile.file]
        self._json = json_text(choice.recorded_in(run))
        document = json.loads(self._json)
        self.run = run_of(run.label, document)
        try:
            self._series = answering_series(self.run, choice)
            self._plans = plans_of(self.run, choice)
        except UsageError as error:
            raise ValueError(str(error).removeprefix("--")) from None
        self.rows: list[dict[str, Any]] = document["benchmarks"]
        self.answers: list[dict[str, Any]] = summary.as_json(self._series, [])["answers"]
        self.failures: dict[str, str] = {row.name: row.error for row in self.run.failed()}
        self.left_out: dict[str, str] = self.run.left_out
        self.ok: bool = not self.failures

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the rows as JSON, which `breakeven report` and `breakeven compare` read."""
        with _as_os_error(), guarding(self._inputs):
            save_file(Path(path), self._json.encode())

    def report(self, folder: str | os.PathLike[str]) -> Path:
        """Writes a web page, a Markdown summary with its plots, and a CSV. Returns the page's path."""
        with _as_os_error(), guarding(self._inputs):
            write_report(
                [self.run], {self.run.label: self._series}, Path(folder), {self.run.label: self._plans}
            )
        return Path(folder, "index.html")

    def plot(self) -> "Figure":
        """The GPU's speed-up against size."""
        from breakeven.report import canvas, size_plots

        with canvas.house_style():
            drawn = size_plots.speedup_canvas({"": self.run}, {self.run.label: self._series})
            if not drawn:
                raise ValueError("there is no GPU's time to plot." + ESTIMATE_HINT)
            drawn.figure.axes[0].legend()
        return drawn.figure

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows as a frame. It needs pandas."""
        import pandas

        return pandas.DataFrame(self.rows)

    def __repr__(self) -> str:
        return as_plain_text(self._blocks()).rstrip()

    def _repr_html_(self) -> str:
        from breakeven.pipelines.timeline import timeline_picture
        from breakeven.report import canvas, size_plots

        runs = {"": self.run}
        with canvas.house_style():
            plots = {"The GPU's speed-up": size_plots.speedup_plot(runs, {self.run.label: self._series})}
            for series in series_of(self.run):
                plots["Time and throughput"] = size_plots.scaling_plot({"": series}, runs)
            pictures = [timeline_picture(plan, "") for plan in self._plans]
        pictures += [Picture("", f"{title} against size", png) for title, png in plots.items() if png]
        return "\n".join(map(page._html, [*self._blocks(), *pictures]))

    def _blocks(self) -> list[Block]:
        run = self.run
        ladders = [table for series in series_of(run) for table in tables.ladder_tables({"": series})]
        notes: list[str | Notice] = [
            *run.warnings(),
            *_unverified(run),
            *run.omissions(),
            *_first_calls(run),
        ]
        verdicts = [block for one in self._series for block in summary.details(one)]
        verdicts += summary.conclusion(self._series, [], ESTIMATE_HINT, self._plans)
        return [Paragraph(machine.headline(run)), *ladders, *verdicts, *([Bullets(notes)] if notes else [])]


class PipelineResult(Result):
    """Printed, it shows the best placement at each size, and the stages' times at the largest.

    Attributes:
        placements: A dict for each size, as `breakeven FILE --format=json` gives them.
    """

    def __init__(self, run: Run, choice: Choice) -> None:
        super().__init__(run, choice)
        self.placements: list[dict[str, Any]] = [one for plan in self._plans for one in plan.as_json()]

    def plot(self, n: int | None = None, gpu: str | None = None) -> "Figure":
        """The timeline of the stages and transfers, by default at the largest size and on the first GPU."""
        from breakeven.pipelines.timeline import timeline
        from breakeven.report import canvas

        plans = [plan for plan in self._plans if gpu is None or plan.gpu.lower() == gpu.lower()]
        found = [one for plan in plans[:1] for one in plan.placements if n in (None, one.n)]
        if not found:
            where = ("" if n is None else f" at n={n}") + ("" if gpu is None else f" on {gpu}")
            raise ValueError("there is no placement to plot" + where)
        with canvas.house_style():
            figure: Figure = timeline(plans[0], found[-1]).figure
            figure.axes[0].legend(ncol=3, loc="upper center", bbox_to_anchor=(0.5, -0.3))
        return figure


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise OSError(str(error)) from None


def _by_variant(rows: list[Row]) -> dict[str, list[Row]]:
    return grouped(
        (f"{row.title} of {key.part.stage}" if key.part and key.part.stage else row.title, row)
        for row in rows
        if (key := row.key) and not key.of_machine
    )


def _unverified(run: Run) -> list[str]:
    found = _by_variant([row for row in run.passed() if row.counters.get("verified") == 0])
    return [f"{rows[-1].name} is not verified: {rows[-1].label}" for rows in found.values()]


def _first_calls(run: Run) -> list[str]:
    slow = []
    for variant, rows in _by_variant(run.passed()).items():
        ns, typical_ns = max(
            ((row.entries[0].get("first_call_ns", 0), row.call_ns) for row in rows),
            key=lambda t: t[0] - 2 * t[1],
        )
        if ns - 2 * typical_ns > LEAST_COMPILING_NS:
            slow.append(f"{duration(ns)} for {variant}")
    return (
        [f"A first call, which includes any compiling and is in no row's time, took {listed(slow)}."]
        if slow
        else []
    )
