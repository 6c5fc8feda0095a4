"""What a comparison says, in a terminal or a pull request."""

import math
from collections import Counter

from breakeven_tools import machine
from breakeven_tools.compare.judge import Judgement, Verdict
from breakeven_tools.document import Block, Bullets, Cell, Heading, Number, Table
from breakeven_tools.runs import Run
from breakeven_tools.text import duration


def _listed(title: str, items: list[str]) -> list[Block]:
    return [Heading(title, 3), Bullets(items)] if items else []


def _unpaired(run: Run, other: Run) -> list[str]:
    return [
        name + (f" (left out of the other: {other.left_out[name]})" if name in other.left_out else "")
        for name in run.rows
        if name not in other.rows
    ]


def caveats(old: Run, new: Run) -> list[Block]:
    """The commit is not among them, since it is meant to differ."""
    keys = machine.MACHINE | machine.SETTINGS | machine.SAMPLING | {"CUDA toolkit": "toolkit"}
    differences = machine.differences(old, new, keys)
    faults = [f"{age}: {warning}" for age, run in [("old", old), ("new", new)] for warning in run.warnings()]
    return [
        *_listed("Only in the old run", _unpaired(old, new)),
        *_listed("Only in the new run", _unpaired(new, old)),
        *_listed("Warning: the machine, input or settings differ (old against new)", differences),
        *_listed("Warnings", faults),
    ]


def _line(judgement: Judgement) -> list[Cell]:
    old, new, margin = judgement.old, judgement.new, math.expm1(judgement.margin)
    return [
        new.name.removesuffix("/manual_time"),
        Number(duration(old.ns), old.ns),
        Number(duration(new.ns), new.ns),
        Number(f"{judgement.change:+.1%}", judgement.change),
        Number(f"{margin:.1%}", margin),
        judgement.verdict.value,
    ]


def verdict_table(judgements: list[Judgement]) -> list[Block]:
    order = list(Verdict)
    lines = [_line(one) for one in sorted(judgements, key=lambda one: order.index(one.verdict))]
    return [Table(["row", "old", "new", "change", "margin", "verdict"], lines)] if lines else []


def tally(judgements: list[Judgement]) -> str:
    counts = Counter(judgement.verdict for judgement in judgements)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict) + "."
