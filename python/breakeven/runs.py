"""Reads a file of Google Benchmark JSON, ours or anyone's."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from breakeven.errors import UsageError
from breakeven.grouping import grouped
from breakeven.keys import Json, Key, Kind, check_fields, has_fields, key_of
from breakeven.notices import Concern, Notice
from breakeven.rows import NS_IN, Row, aggregate_of, counters_of, is_number, run_name
from breakeven.saving import guard
from breakeven.text import counted
from breakeven.upgrade import upgrade

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Run:
    label: str
    context: Json
    rows: dict[str, Row]
    left_out: dict[str, str]  # the reason, by the row's name

    def setting(self, name: str) -> object:
        return self.context.get("breakeven_" + name)

    def failed(self) -> list[Row]:
        return [row for row in self.rows.values() if row.error]

    def passed(self) -> list[Row]:
        return [row for row in self.rows.values() if not row.error]

    def limits(self) -> dict[str, Json]:
        """The counters of the limits that were measured for other rows' sake."""
        return dict(self.context.get("breakeven_limits", {}))

    def workload_rows(self) -> list[tuple[Key, Row]]:
        """Ours that passed, other than the limit/ and setup/ rows."""
        return [(row.key, row) for row in self.passed() if row.key and not row.key.of_machine]

    @cached_property
    def keys(self) -> dict[str, Key]:
        """Of all our rows by name, with the limits and the rows that were left out."""
        described = {name: key_of(fields) for name, fields in self.context.get("breakeven_keys", {}).items()}
        return described | {name: row.key for name, row in self.rows.items() if row.key}

    def limit(self, variant: str, counter: str, type_name: str = "f32") -> float | None:
        for name, key in self.keys.items():
            if (key.workload, key.variant, key.type) == ("limit", variant, type_name):
                row = self.rows.get(name)
                counters = row.counters if row and not row.error else counters_of(self.limits().get(name, {}))
                if counters.get(counter, 0) > 0:
                    return counters[counter]
        return None

    def empty_kernel_ns(self) -> float | None:
        """By the device's clock."""
        rate = self.limit("gpu_launch", "items_per_second")
        return rate and 1e9 / rate

    def gpu_start_ns(self) -> float | None:
        starts = (row for row in self.passed() if row.kind == Kind.MACHINE and row.title == "context")
        return next((row.ns for row in starts), None)

    def left_out_by_reason(self) -> dict[str, list[str]]:
        return grouped((reason, name) for name, reason in self.left_out.items())

    def program_warnings(self) -> list[str]:
        """What the program said of the whole run, such as that it was compiled without optimisation."""
        return list(map(str, self.context.get("breakeven_warnings", [])))

    def warnings(self) -> list[Notice]:
        warnings = list(map(Concern.FROM_PROGRAM, self.program_warnings()))
        # Code that is wrong is mostly wrong at every size, so it gets one line.
        for first, *others in grouped((row.family, row) for row in self.failed()).values():
            error = first.error.splitlines()[0]
            warnings.append(
                Concern.ROWS_FAILED(first.name, counted(len(others), "other size"), error)
                if others
                else Concern.ROW_FAILED(first.name, error)
            )
        if self.setting("interrupted"):
            warnings.append(Concern.INTERRUPTED())
        if unsampled := sum(not row.sampled for row in self.passed()):
            warnings.append(Concern.UNSAMPLED(counted(unsampled, "row")))
        return warnings

    def omissions(self) -> list[Notice]:
        return [
            Concern.LEFT_OUT(names[0] if len(names) == 1 else counted(len(names), "row"), reason)
            for reason, names in self.left_out_by_reason().items()
        ]


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """A fault in reading or checking a file becomes a message that names it."""
    try:
        yield
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from error


def load(path: Path) -> Run:
    with blaming(path):
        return run_of(path.stem, read_json(path))


def read_json(path: Path) -> object:
    guard(path)
    data = path.read_bytes()
    text = data.decode(json.detect_encoding(data), errors="replace")
    if not text.strip():
        raise ValueError("the file is empty")
    if text.startswith("name,"):
        raise ValueError("this is CSV, and the tools read JSON: use --benchmark_out_format=json")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cut_short = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        cause = "the JSON is cut short" if cut_short else "this is not JSON"
        raise ValueError(f"{cause} (line {error.lineno}: {error.msg})") from error
    except RecursionError as error:
        raise ValueError("the JSON is nested too deeply") from error


def run_of(label: str, document: object) -> Run:
    """Of the JSON as Python values. Raises ValueError if they are not a run."""
    if not isinstance(document, dict) or not isinstance(document.get("benchmarks"), list):
        raise ValueError('this is not Google Benchmark JSON: it has no "benchmarks" list')
    context = document.get("context", {})
    _check_context(context)
    context, stored = upgrade(context, _checked(document["benchmarks"]))
    left_out = {
        str(name): str(group["reason"])
        for group in context.get("breakeven_left_out", [])
        for name in group["rows"]
    }
    entries = []
    for entry in stored:
        if entry.get("skipped"):
            left_out[run_name(entry)] = str(entry.get("skip_message", "skipped"))
        elif aggregate_of(entry) not in ("BigO", "RMS") and (
            entry.get("error_occurred") or _check_time(entry)
        ):
            entries.append(entry)
    arguments = context.get("breakeven_arguments")
    searched = isinstance(arguments, list) and arguments[:1] == ["search"]
    sampled = context.get("breakeven_min_time") != "once"
    rows = {name: Row(name, found, searched, sampled) for name, found in _by_row(entries).items()}
    return Run(label, context, rows, left_out)


def _checked(entries: list[Json]) -> list[Json]:
    for position, entry in enumerate(entries, start=1):
        if not isinstance(entry, dict) or not isinstance(entry.get("name"), str):
            raise ValueError(f"benchmark {position} has no name")
        if has_fields(entry):
            check_fields(entry["name"], entry)
    return entries


def _by_row(entries: list[Json]) -> dict[str, list[Json]]:
    """A name may be registered twice. The second such benchmark becomes the row "NAME (2)"."""
    benchmarks: dict[str, dict[tuple[float, ...], list[Json]]] = {}
    seen: Counter[tuple[object, ...]] = Counter()
    for entry in entries:
        name = run_name(entry)
        indices = (entry.get("family_index"), entry.get("per_family_instance_index"))
        registered = tuple(index if isinstance(index, int) else 0 for index in indices)
        # Without those indices, a benchmark is known to be new when a repetition or a statistic comes again.
        # The oldest files do not number repetitions either, but each benchmark's are followed by a mean.
        part = aggregate_of(entry) or str(entry.get("repetition_index", ""))
        earlier = seen[name, registered, part or "mean"]
        seen[name, registered, part] += 1
        benchmarks.setdefault(name, {}).setdefault((*registered, earlier), []).append(entry)
    rows: dict[str, list[Json]] = {}
    for name, namesakes in benchmarks.items():
        for number, place in enumerate(sorted(namesakes), start=1):
            title = name if number == 1 else f"{name} ({number})"
            while number > 1 and (title in benchmarks or title in rows):
                title += "'"
            rows[title] = namesakes[place]
    return rows


def _check_context(context: object) -> None:
    if not isinstance(context, dict):
        raise ValueError('"context" is not an object')
    version = context.get("breakeven_format_version", FORMAT_VERSION)
    if not is_number(version):
        raise ValueError(f"the format version, {version!r}, is not a number")
    if version > FORMAT_VERSION:
        raise ValueError(
            f"its format version is {version}, and these tools read up to {FORMAT_VERSION}: update breakeven"
        )
    for key, what in [("breakeven_limits", "counters"), ("breakeven_keys", "fields")]:
        by_name = context.get(key, {})
        if not isinstance(by_name, dict) or not all(isinstance(one, dict) for one in by_name.values()):
            raise ValueError(f'"{key}" does not hold {what} by name')
    for name, fields in context.get("breakeven_keys", {}).items():
        check_fields(name, fields)
    for key, kind in [
        ("breakeven_warnings", list),
        ("breakeven_estimated_gpus", list),
        ("breakeven_prices", dict),
    ]:
        if not isinstance(context.get(key, kind()), kind):
            raise ValueError(f'"{key}" is not {"a list" if kind is list else "an object"}')
    groups = context.get("breakeven_left_out", [])
    if not isinstance(groups, list) or not all(
        isinstance(group, dict) and "reason" in group and isinstance(group.get("rows"), list)
        for group in groups
    ):
        raise ValueError('"breakeven_left_out" is not a list of reasons and rows')


def _check_time(entry: Json) -> bool:
    """False for a statistic that has no value, such as the variation of a time of zero."""
    if str(entry.get("time_unit", "ns")) not in NS_IN:
        raise ValueError(f"{entry['name']} has the unknown time_unit {entry['time_unit']!r}")
    if not is_number(entry.get("real_time")) and "aggregate_name" not in entry:
        raise ValueError(f"{entry['name']} has no finite real_time")
    return is_number(entry.get("real_time"))
