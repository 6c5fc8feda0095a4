"""What a row's times and the machine's limits say by themselves."""

from collections.abc import Iterator

from breakeven_tools.explain import causes
from breakeven_tools.explain.causes import Finding
from breakeven_tools.keys import Kind
from breakeven_tools.limits import FASTER_THAN_MEMORY, Limits
from breakeven_tools.rows import Row
from breakeven_tools.text import counted, duration, in_units, rounded

AT_LIMIT = 0.7  # the share of a limit from which there is little left to win


def launches(row: Row, limits: Limits, count: int) -> Finding:
    """The caller waits for the whole of the first launch. Later ones follow it as fast as the GPU takes them."""
    ns = limits.launch_ns + (count - 1) * limits.device_launch_ns
    evidence = f"an empty kernel takes {duration(limits.launch_ns)} of the {duration(row.call_ns)}"
    if count > 1:
        each = f"{duration(row.call_ns / count)} each, and an empty one takes {duration(limits.device_launch_ns)}"
        evidence = f"its {counted(count, 'kernel')} take {each}"
    return Finding(causes.LAUNCH, min(1, ns / row.call_ns), evidence)


def slow_steps(row: Row, limits: Limits) -> Iterator[Finding]:
    """Without counters the number of launches is unknown, so the time of a step must stand in."""
    steps = row.key.steps if row.key else None
    if not steps or steps < 2:
        return
    step_ns = row.ns / steps
    work_ns = max(row.bytes / limits.copy_rate, row.operations / limits.f32_rate) / steps
    if 0.1 * limits.device_launch_ns < step_ns < 4 * limits.device_launch_ns and work_ns < step_ns:
        launched = step_ns > AT_LIMIT * limits.device_launch_ns
        evidence = (
            f"a step takes {duration(step_ns)}, its work {duration(work_ns)} and an empty kernel "
            f"{duration(limits.device_launch_ns)}, which suggests {'a launch' if launched else 'a barrier'} a step"
        )
        yield Finding(causes.LAUNCH if launched else causes.SYNCHRONISATION, 1 - work_ns / step_ns, evidence)


def gpu_limits(row: Row, limits: Limits) -> Iterator[Finding]:
    """Each is held against the time that is left after the launch."""
    rate, busy = row.bytes / row.ns, min(1, row.ns / row.call_ns)
    in_memory = row.bytes / (row.key and row.key.steps or 1) > limits.cache_bytes
    if in_memory and AT_LIMIT <= (share := rate / limits.copy_rate) < FASTER_THAN_MEMORY:
        evidence = f"it moves {rounded(rate)} GB/s, which is {share:.0%} of what a plain copy does"
        yield Finding(causes.MEMORY_LIMIT, min(1, share) * busy, evidence)
    share = limits.least_arithmetic_ns(row.operations, row.key.type if row.key else "") / row.ns
    if row.key and row.key.steps:  # its of_limit is of arithmetic that cannot be fused
        share = max(share, row.counters.get("of_limit", 0))
    if share >= AT_LIMIT:
        evidence = (
            f"it does {in_units(1e9 * row.operations / row.ns, 'op/s')}, which is {share:.0%} of the limit"
        )
        yield Finding(causes.ARITHMETIC_LIMIT, min(1, share) * busy, evidence)


def on_host(row: Row) -> Iterator[Finding]:
    """For the rows that the host's clock times."""
    of_limit = row.counters.get("of_limit", 0)
    if row.kind == Kind.CPU and of_limit >= AT_LIMIT:
        evidence = (
            f"it moves {rounded(row.bytes / row.ns)} GB/s, which is {of_limit:.0%} of what a plain copy does"
        )
        yield Finding(causes.MEMORY_LIMIT, min(1, of_limit), evidence)
    if row.kind == Kind.TRANSFER:
        bus = f"it reaches {of_limit:.0%} of the bus's rate"
        if kernel_ns := row.counters.get("kernel_ns"):
            evidence = f"the kernel takes only {duration(kernel_ns)} of the {duration(row.ns)}, and {bus}"
            yield Finding(causes.TRANSFER, 1 - kernel_ns / row.ns, evidence)
        else:
            yield Finding(causes.TRANSFER, 1, f"the data crosses the bus in every call, and {bus}")
