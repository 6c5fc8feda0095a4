"""Say which rows are faster or slower in NEW than in OLD, and fail on a real regression."""

import argparse
import math
from pathlib import Path

from breakeven_tools.compare import outline
from breakeven_tools.compare.judge import Judgement, Verdict, judge
from breakeven_tools.compare.upstream import Findings, find_compare_py, run_compare_py
from breakeven_tools.document import Block, Heading, Paragraph, as_markdown, as_plain_text
from breakeven_tools.errors import FAILED, OK, UNUSABLE
from breakeven_tools.runs import Run, load
from breakeven_tools.text import counted


def percentage(text: str) -> float:
    """The sign is required, since 0.05 could mean either."""
    if not text.endswith("%") or not 0 <= float(text[:-1]) < math.inf:
        raise argparse.ArgumentTypeError(f"'{text}' is not a percentage, such as 5%")
    return float(text[:-1]) / 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", type=Path, metavar="OLD.json")
    add("new", type=Path, metavar="NEW.json")
    add("--fail-above", "--fail_above", type=percentage, metavar="5%", help="exit 1 on a larger slow-down")
    add("--markdown", action="store_true", help="print Markdown, for a pull request")
    add("--compare_py", "--compare-py", type=Path, metavar="PATH", help="Google Benchmark's compare.py")


def _outcome(judgements: list[Judgement], runs: list[Run], limit: float | None) -> tuple[int, str]:
    if failures := sum(len(run.failed()) for run in runs):
        return FAILED, f"Failed: {counted(failures, 'row')} did not pass."
    if not judgements:
        return UNUSABLE, "Failed: no row is in both runs."
    if limit is None:
        return OK, ""
    if any(run.setting("interrupted") for run in runs):
        return FAILED, "Failed: a run was stopped early, and its missing rows may be slower."
    beyond = f"slower by more than {100 * limit:g}%"
    if regressions := sum(judgement.regressed(limit) for judgement in judgements):
        return FAILED, f"Failed: {counted(regressions, 'row')} {beyond}."
    doubts = sum(judgement.verdict == Verdict.NOISY and judgement.change > limit for judgement in judgements)
    doubt = f" {counted(doubts, 'noisy row')} may be: repeat the runs to find out." if doubts else ""
    return OK, f"Passed: no workload's row is clearly {beyond}.{doubt}"


def _markdown(conclusion: Block, caveats: list[Block], judgements: list[Judgement]) -> str:
    """The rows that did not clearly change are folded away."""
    changed = [one for one in judgements if one.verdict in (Verdict.SLOWER, Verdict.FASTER)]
    others = [one for one in judgements if one.verdict in (Verdict.SAME, Verdict.NOISY)]
    text = as_markdown([Heading("Benchmarks"), conclusion, *outline.verdict_table(changed), *caveats])
    if others:
        table = as_markdown(outline.verdict_table(others))
        text += f"\n<details><summary>{counted(len(others), 'other row')}</summary>\n\n{table}\n</details>\n"
    return text


def run(options: argparse.Namespace) -> int:
    old, new = load(options.old), load(options.new)
    script = find_compare_py(options.compare_py)
    passed = {row.name: row for row in new.passed()}
    pairs = [(row, passed[row.name]) for row in old.passed() if row.name in passed]
    findings = run_compare_py(script, pairs) if pairs else Findings("", {})
    judgements = judge(pairs, findings.p_values)
    status, outcome = _outcome(judgements, [old, new], options.fail_above)

    conclusion = Paragraph(f"{outline.tally(judgements)} {outcome}".strip())
    caveats = outline.caveats(old, new)
    if options.markdown:
        print(_markdown(conclusion, caveats, judgements), end="")
    else:
        print(findings.table)
        print(as_plain_text([*outline.verdict_table(judgements), *caveats, conclusion]), end="")
    return status
