"""From what size is the GPU worth it? The four answers for a series, in plain words."""

from breakeven_tools.crossing import Crossing, Race, race
from breakeven_tools.series import ALL_CORES, ANY_CPU, ONE_CORE, RESIDENT, TRANSFERS, Series, Side
from breakeven_tools.text import factor, one_line

QUESTIONS = [(cpu, gpu) for gpu in (RESIDENT, TRANSFERS) for cpu in (ONE_CORE, ALL_CORES)]

_MISSING = {
    ONE_CORE: "there is no cpu_scalar or cpu_simd row",
    ALL_CORES: "there is no CPU row for more than one core",
    RESIDENT: "there is no gpu_ row",
    TRANSFERS: "there is no e2e_pageable or e2e_staged row",
}


def answers(series: Series) -> dict[str, str]:
    # Only these names say how many cores a row uses.
    known = any(ONE_CORE.best(case) or "cpu_tuned" in case.rows for case in series.cases)
    unnamed = not known and any(ANY_CPU.best(case) for case in series.cases)
    questions = [(ANY_CPU, RESIDENT), (ANY_CPU, TRANSFERS)] if unnamed else QUESTIONS
    return {f"{gpu.title}, against {cpu.title}": _answer(series, cpu, gpu) for cpu, gpu in questions}


def has_gpu_rows(series: Series) -> bool:
    return any(RESIDENT.best(case) or TRANSFERS.best(case) for case in series.cases)


def as_text(series: Series) -> str:
    lines = [f"{series.title}: is the GPU worth it?"]
    found = answers(series)
    width = max(map(len, found)) + 2
    lines += [f"  {question + ':':<{width}}{answer}" for question, answer in found.items()]
    return "\n".join(map(one_line, lines))


def _answer(series: Series, cpu: Side, gpu: Side) -> str:
    for side in (gpu, cpu):
        if not any(side.best(case) for case in series.cases):
            failed = sorted(filter(side.includes, series.failed))
            return "not measured: " + (f"{', '.join(failed)} failed" if failed else _MISSING[side])
    return in_words(race(series, cpu, gpu))


def in_words(result: Race) -> str:
    if not result.points:
        return "not measured: no size has rows of both sides"
    first, last = result.points[0], result.points[-1]
    if not result.stretches:
        return f"too close to call {_span(first.n, last.n)}"
    if first == last:
        where = "at" if first.gpu_ahead else "not at"
        return f"{where} n={first.n:,}, the only size measured: {factor(first.speedup)}"
    best = max(result.points, key=lambda point: point.speedup)
    clauses = [_ranges(result)]
    if (clear := result.stretches[-1][-1]) != last:
        clauses.append(f"too close to call above n={clear.n:,}")
    return "; ".join([*clauses, f"at best {factor(best.speedup)}, at n={best.n:,}"])


def _span(first: int, last: int) -> str:
    return f"at n={first:,}" if first == last else f"from n={first:,} to n={last:,}"


def _ranges(result: Race) -> str:
    opening, last = result.stretches[0], result.points[-1]
    if not result.crossings:
        if not opening[0].gpu_ahead:
            return f"never, up to n={last.n:,}"
        everywhere = "at every size measured, " if len(opening) == len(result.points) else ""
        return everywhere + _span(opening[0].n, opening[-1].n)
    text = f"from n={opening[0].n:,}" if opening[0].gpu_ahead else ""
    for crossing in result.crossings:
        if crossing.above.gpu_ahead:
            text += f"{', and again ' if text else ''}from n={crossing.above.n:,} {_other_end(crossing)}"
        else:
            text += f" to n={crossing.below.n:,} {_other_end(crossing)}"
    return text


def _other_end(crossing: Crossing) -> str:
    cpu_leads = crossing.below if crossing.above.gpu_ahead else crossing.above
    if crossing.bracketed or not crossing.ties:
        return f"(not at {cpu_leads.n:,})"
    first, last = crossing.ties[0], crossing.ties[-1]
    doubt = f"too close to call at {first:,}" if first == last else "lost in noise between"
    return f"(not at {cpu_leads.n:,}; {doubt})"
