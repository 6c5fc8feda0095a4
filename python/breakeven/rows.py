"""A row: one variant on one case, with all of its repetitions."""

import math
import statistics
from dataclasses import dataclass, replace
from functools import cached_property

from breakeven.keys import Axes, Json, Key, Kind, axis_names, has_fields, key_of, value_text

NS_IN = {"ns": 1.0, "us": 1e3, "ms": 1e6, "s": 1e9}
IQR_IN_SIGMAS = 1.349

_NOT_COUNTERS = {
    *("family_index", "per_family_instance_index", "repetitions", "repetition_index"),
    *("threads", "iterations", "real_time", "cpu_time"),
}


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e100


def counters_of(entry: Json) -> dict[str, float]:
    others = _NOT_COUNTERS.union(axis_names(entry))
    return {key: float(value) for key, value in entry.items() if key not in others and is_number(value)}


def run_name(entry: Json) -> str:
    return str(entry.get("run_name", entry["name"]))


def _named(axes: Axes) -> list[str]:
    return [f"{name}:{value_text(value)}" for name, value in axes]


def aggregate_of(entry: Json) -> str:
    """mean, median, stddev or cv; nothing for a repetition."""
    return str(entry.get("aggregate_name", ""))


def error_of(entry: Json) -> str:
    return str(entry.get("error_message") or "it failed") if entry.get("error_occurred") else ""


def time_of(entry: Json) -> float:
    """In nanoseconds, unless the entry is a ratio."""
    is_ratio = aggregate_of(entry) == "cv" or entry.get("aggregate_unit") == "percentage"
    return float(entry["real_time"]) * (1 if is_ratio else NS_IN[entry.get("time_unit", "ns")])


@dataclass(frozen=True)
class Row:
    name: str
    entries: list[Json]  # as the file has them: repetitions, then statistics
    searched: bool = False  # measured by a search, moments apart from its rivals
    sampled: bool = True  # False for the single call of --profile or a dry run
    waited: bool = False  # its times are those of `as_waited`

    @cached_property
    def key(self) -> Key | None:
        """None for a row of another program."""
        return key_of(self.entries[0]) if has_fields(self.entries[0]) else None

    @property
    def kind(self) -> Kind:
        return self.key.kind if self.key else Kind.OTHER

    @property
    def title(self) -> str:
        return self.key.title if self.key else self.name

    @cached_property
    def error(self) -> str:
        error = next(filter(None, map(error_of, self.entries)), "")
        return error or ("" if self._measured and self.ns > 0 else "it has no time above zero")

    @cached_property
    def times(self) -> list[float]:
        return [time_of(entry) for entry in self._measured]

    @cached_property
    def ns(self) -> float:
        return statistics.median(self.times)

    @cached_property
    def counters(self) -> dict[str, float]:
        """The median of each over the repetitions."""
        each = [counters_of(entry) for entry in self._measured]
        names = dict.fromkeys(name for counters in each for name in counters)
        return {name: statistics.median(one[name] for one in each if name in one) for name in names}

    @property
    def call_ns(self) -> float:
        """What a caller waits. A gpu_ row's own time leaves out the launch and the wait."""
        waited = self.counters.get("call_ns", 0)
        return waited if waited > 0 and self.kind == Kind.GPU else self.ns

    def as_waited(self) -> "Row | None":
        """A gpu_ row with what the caller waits in place of the device's time, if it records that."""
        if self.kind != Kind.GPU or not all(counters_of(one).get("call_ns", 0) > 0 for one in self._measured):
            return None
        changed: Json = {"time_unit": "ns"}
        if "noise" in self.counters:  # the samples are the device's, and scatter as far around a longer time
            changed["noise"] = self.counters["noise"] * self.ns / self.call_ns
        entries = [one | changed | {"real_time": counters_of(one).get("call_ns", 0)} for one in self.entries]
        return replace(self, entries=entries, waited=True)

    @property
    def threads(self) -> float:
        """How many a CPU row used. 1 if it does not say."""
        return max(self.counters.get("cpu_threads", 1), 1)

    @property
    def one_core_ns(self) -> float | None:
        """The time of a CPU row's variant on one thread, if that was measured."""
        serial = self.key is not None and self.key.threaded is False
        measured = self.counters.get("one_core_ns", 0)
        return measured if measured > 0 else self.ns if serial else None

    @property
    def tried_one_core(self) -> bool:
        """False where the program made no attempt to time a variant on one thread."""
        return bool(self.entries[0].get("tried_one_core", True))

    @property
    def family(self) -> str:
        """The same for every size of one piece of code. Each type and tuning setting is code of its own."""
        if key := self.key:
            return "/".join([key.workload, key.variant, key.type, *_named(key.tuning)])
        return str(self.entries[0].get("breakeven_family")) + self.name.removeprefix(
            run_name(self.entries[0])
        )

    @property
    def over_steps(self) -> bool:
        """A search over steps marks its rows, so that each step count does not become a series of sizes."""
        return self.entries[0].get("searched_over") == "steps"

    @property
    def steps(self) -> int:
        """How many a call really takes, since it may converge early. 1 unless the workload is iterated."""
        if not (self.key and self.key.steps):
            return 1
        return max(1, round(self.counters.get("steps_taken", self.key.steps)))

    @property
    def setting(self) -> str:
        """The variant with its tuning axes, such as "gpu_tiled/tile:32"."""
        return "/".join([self.key.variant, *_named(self.key.tuning)]) if self.key else self.name

    @property
    def around(self) -> str:
        """The setting that a row with transfers is built around."""
        return str(self.entries[0].get("around", ""))

    @property
    def bytes(self) -> float:
        """What one call reads and writes, as its workload declares."""
        return self.counters.get("bytes", self.counters.get("gb_per_s", 0) * self.ns)

    @property
    def operations(self) -> float:
        """Of one call, or 0 if its workload declares none."""
        return self.counters.get("operations", self.counters.get("operations_per_second", 0) * self.ns / 1e9)

    @property
    def resident(self) -> list[str]:
        """The inputs that stay on the GPU, and so are left out of the transfers."""
        return list(self.entries[0].get("resident", [])) if self.key else []

    @property
    def shapes(self) -> dict[str, list[int]]:
        """Of the inputs from files, except those whose shape n implies: a line, or a square or cube of n."""
        n, shapes = self.key.n if self.key else 0, self.entries[0].get("shapes", {}) if self.key else {}
        return {
            name: sides
            for name, sides in shapes.items()
            if len(sides) != 1 and (len(set(sides)) != 1 or math.prod(sides) != n)
        }

    @property
    def repetitions(self) -> int:
        stated = self.entries[0].get("repetitions")
        return int(stated) if self._statistic("mean") and stated and is_number(stated) else len(self.times)

    @cached_property
    def spread(self) -> float | None:
        """The interquartile range of the repetitions, over their median."""
        if len(self.times) > 1:
            lower, _, upper = statistics.quantiles(self.times, n=4)
            return (upper - lower) / self.ns
        deviation = self._statistic("stddev")
        return IQR_IN_SIGMAS * time_of(deviation[0]) / self.ns if deviation else None

    @property
    def noise(self) -> float | None:
        """The larger of the scatter among samples and that among repetitions, if either is known."""
        known = [value for value in (self.counters.get("noise"), self.spread) if value is not None]
        return max(known, default=None)

    @property
    def label(self) -> str:
        return next((str(entry["label"]) for entry in self.entries if entry.get("label")), "")

    @property
    def shares_device(self) -> bool:
        return self.counters.get("shared_device", 0) > 0

    def _statistic(self, name: str) -> list[Json]:
        return [entry for entry in self.entries if aggregate_of(entry) == name and not error_of(entry)]

    @cached_property
    def _measured(self) -> list[Json]:
        """The repetitions, or what stands for them in a file of aggregates."""
        return self._statistic("") or self._statistic("median") or self._statistic("mean")


def joint_noise(first: Row, second: Row, if_unknown: float) -> float:
    """The noise of the ratio of two rows' times."""
    return math.hypot(*(if_unknown if row.noise is None else row.noise for row in (first, second)))
