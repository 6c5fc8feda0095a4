"""Warnings about a run and caveats about an answer. Each is a kind and its values, worded only here."""

from dataclasses import dataclass
from enum import Enum


class Concern(Enum):
    """A kind of notice. `Concern.ROW_FAILED(name, error)` is a notice of that kind."""

    # Of a run.
    FROM_PROGRAM = "{}"
    ROW_FAILED = "{} failed: {}"
    ROWS_FAILED = "{} failed, as did {}: {}"
    LEFT_OUT = "Left out {}: {}"
    INTERRUPTED = "The run was stopped early, so rows are missing."
    UNSAMPLED = "{} ran once, with no warm-up: not times to compare."
    OUT_OF_TIME = "The search of {} {} did not fit in --time_limit={:g}. Raise that, or lower --max_size."
    # Of a search's rounds.
    MEASURING = "{} {}: measuring {}"
    NO_TIME = "The search left out {}: the time limit was reached."
    # Of a series.
    UNCHECKED = (
        "Some results were not checked, or their check could not fail, so a fast variant may be a wrong one."
    )
    GPU_BUSY = "Another process was using the GPU, so its times may be too long."
    GPU_START = (
        "Starting the GPU takes {} once in each process, which the answers leave out. "
        "A program with less work than that in all should stay on the CPU."
    )
    RESIDENT = "The transfers leave out what stays on the GPU: {}."
    SINGLE_CORE = "No CPU variant gained from threads at these sizes, so the GPU raced a single core."
    OVERRULED = "The result at {} contradicts its neighbours, and is left out of the answers."
    FREE_ARITHMETIC = "No operations are declared, so the best case takes the arithmetic to be free."
    # Of a pipeline.
    OF_STAGES = "{}: {}"
    STAGE_FAILED = "The GPU code of {} failed, so that stage stays on the CPU."
    PLACEMENT_FAILED = "The placement {} failed when it was run whole, so it is not chosen."
    NO_LIMITS = "The GPU's limits were not measured, so {} has no best case."
    FREE_BUS = "The data sheet has no bus_gb_per_s, so the best case counts the transfers as free."
    BEST_STAGES = (
        "A best case is no measurement. It is an estimate of a perfect kernel on the {} for each stage, from "
        "the declared work and that GPU's limits. A real kernel will be slower, but fusing stages, or "
        "overlapping them with the transfers, could gain more."
    )
    # Of a GPU side that was not measured.
    TENSOR_CORES = (
        "The best case does the arithmetic on tensor cores, at {} times the plain rate. "
        "Only a product of matrices can do that."
    )
    READS_LITTLE = (
        "The CPU was too quick to have read all of the data, so the best case moves at most the result. "
        "Declare the bytes that a call touches, for a closer bound."
    )
    NO_ARITHMETIC_RATE = (
        "The GPU's rate of {} arithmetic is unknown, so there is no best case. "
        "A data sheet gives such rates as f32_tflops and f64_tflops."
    )
    NO_BUS_RATE = "The data sheet has no bus_gb_per_s, so there is no best case with transfers."
    ASSUMED_BUS = "The data sheet has no bus_gb_per_s, so the transfers are estimated at the H100's rate."
    OTHER_SHAPE = "The GPU's times are of an input of another shape, so they give no estimate for this one."
    ESTIMATE = (
        "The CPU was measured here, but the {} was not: its side is an estimate, from a saved run. "
        "The transfers assume a host like the one in that run."
    )
    SCALED_ESTIMATE = (
        "The CPU was measured here, but the {} was not: its side is an estimate, scaled by its limits from "
        "a run on the {}. The transfers assume a host like the one in that run."
    )
    BEST_CASE = (
        "A best case is no measurement. It is an estimate of a perfect kernel on the {}, from the declared "
        "work and that GPU's limits. It can rule the GPU out, but cannot promise a gain: a real kernel will "
        "be slower."
    )

    def __call__(self, *values: object) -> "Notice":
        return Notice(self, values)


@dataclass(frozen=True)
class Notice:
    kind: Concern
    values: tuple[object, ...]

    def __str__(self) -> str:
        return self.kind.value.format(*self.values)
