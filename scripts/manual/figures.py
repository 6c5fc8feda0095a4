"""The numbers in the manual's sentences and tables. A page supplies the unit itself.

Most take the address of a row, as `published.row` explains.
"""

from dataclasses import replace

from breakeven.keys import Kind
from breakeven.rows import Row
from breakeven.runs import load
from breakeven.series import Prices
from breakeven.text import rounded
from manual import published
from manual.published import row

# --- Of one row. A gpu_ row's time is the GPU's own. ---


def ns(address: str) -> str:
    return rounded(row(address).ns)


def us(address: str) -> str:
    return rounded(row(address).ns / 1e3)


def ms(address: str) -> str:
    return rounded(row(address).ns / 1e6)


def seconds(address: str) -> str:
    return rounded(row(address).ns / 1e9)


def call_us(address: str) -> str:
    """What the caller waits."""
    return rounded(row(address).call_ns / 1e3)


def kernel_ms(address: str) -> str:
    """Of a row with transfers."""
    return rounded(row(address).counters["kernel_ns"] / 1e6)


def ns_a_step(address: str) -> str:
    return rounded(row(address).ns / row(address).steps)


def gb_per_s(address: str) -> str:
    return rounded(row(address).counters["gb_per_s"])


def billions_a_second(address: str) -> str:
    """Of items."""
    return rounded(row(address).counters["items_per_second"] / 1e9)


def of_limit(address: str) -> str:
    return f"{row(address).counters['of_limit']:.0%}"


def times_the_bandwidth(address: str) -> str:
    rated = published.run("h100").context["breakeven_gpu_rated_gb_per_s"]
    return f"{row(address).counters['gb_per_s'] / rated:.0f}"


# --- Of several rows. ---


def speedup(address: str, rival: str) -> str:
    return rounded(row(rival).ns / row(address).ns)


def share_of_time(part: str, whole: str) -> str:
    return f"{row(part).ns / row(whole).ns:.0%}"


def upload_ms(address: str, limit: str) -> str:
    """The time that add's two inputs, which are two thirds of its bytes, take at the rate of the bus."""
    return rounded(2 / 3 * row(address).bytes / row(limit).counters["gb_per_s"] / 1e6)


def scan_over_cub(which: str) -> str:
    """The "least" or the "greatest" speed-up, over all sizes and types."""
    rows = published.run("scan-sizes").rows
    tuned = [one for one in rows.values() if "/gpu_tuned/" in one.name]
    speedups = [rows[one.name.replace("gpu_tuned", "gpu_cub")].ns / one.ns for one in tuned]
    return rounded({"least": min, "greatest": max}[which](speedups))


def _repeated_rows() -> list[tuple[Row, Row]]:
    suite = load(published.RESULTS / "h100/suite.json").rows
    return [(suite[one.name], one) for one in published.run("repeat").passed() if one.kind == Kind.GPU]


def repeated_rows() -> str:
    return str(len(_repeated_rows()))


def repeated_rows_that_agree() -> str:
    """Within 3% or 0.3 µs."""
    return str(sum(abs(new.ns - old.ns) <= max(0.03 * old.ns, 300) for old, new in _repeated_rows()))


def cheaper_from(workload: str, gpu_price: str, cpu_price: str) -> str:
    """The size from which a call with its data on the GPU costs less than one on all cores."""
    found = published.searched_answer("h100", workload, "resident", "all_cores")
    priced = replace(found.series, prices=Prices(cpu=float(cpu_price), gpu=float(gpu_price)))
    cheaper = replace(found, series=priced).cheaper
    if not (cheaper and cheaper.start):
        raise published.Missing(f"{workload} is never cheaper at these prices")
    return f"{cheaper.start.rounded():,}"


# --- From what a command printed. ---


def own_rule_ns(rule: str) -> str:
    return published.found_in("own_rule", rule + r" +right, ([\d.]+) ns")[1]


def tutorial_speedup() -> str:
    def waited_ns(name: str) -> float:
        time, unit = published.found_in(name, r"the caller waits ([\d.]+) (µs|ms)").groups()
        return float(time) * {"µs": 1e3, "ms": 1e6}[unit]

    return rounded(waited_ns("tutorial-2") / waited_ns("tutorial-3"))


def pipeline_error(which: str) -> str:
    """The "median" or the "worst" error of the predictions, or the worst "choice"."""
    found = published.found_in(
        "pipeline-errors", r"is (\S+) at the median, and (\S+) at worst.* by (\S+) at worst"
    )
    return found[1 + ["median", "worst", "choice"].index(which)]


def slow_grids() -> str:
    return published.found_in("slow-sizes", r"(\d+) of 300 cases are slow")[1]


def wall_seconds() -> str:
    return rounded(float(published.found_in("wall-time", r"([\d.]+) s of wall time")[1]))
