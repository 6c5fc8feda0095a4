"""Write results.csv, a Markdown summary with its plots, and one self-contained web page."""

import argparse
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from breakeven_tools import machine, verdicts
from breakeven_tools.document import Heading, Picture, as_markdown
from breakeven_tools.errors import OK, UsageError, say
from breakeven_tools.merge import merged
from breakeven_tools.report.csv_file import csv_text
from breakeven_tools.report.page import as_page
from breakeven_tools.report.tables import all_rows_table
from breakeven_tools.runs import Run, load
from breakeven_tools.saving import save_all
from breakeven_tools.series import series_of
from breakeven_tools.sides import has_gpu_rows
from breakeven_tools.text import one_line

_SIGNATURE = "<!-- Written by `breakeven report`, which replaces this file. -->\n"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN.json", help="several stand side by side")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="the folder to write into")
    parser.add_argument(
        "--merge", action="store_true", help="make one run of files with the same machine, build and settings"
    )


def _merge_alike(runs: list[Run]) -> list[Run]:
    keys = machine.MACHINE | machine.BUILD | machine.SETTINGS
    groups: dict[str, list[Run]] = {}
    for run in runs:
        groups.setdefault(str(machine.facts(run, keys)), []).append(run)
    for first, *_ in list(groups.values())[1:]:
        differences = "; ".join(machine.differences(first, runs[0], keys))
        say(f"{first.label} is not merged with {runs[0].label} ({differences})")
    return [merged(group) for group in groups.values()]


def _load_all(paths: list[Path]) -> list[Run]:
    """A run is called by its file's name; where names repeat, by its folder too, and then by a number."""
    stems = Counter(path.stem for path in paths)
    runs: list[Run] = []
    for path in paths:
        label = path.stem if stems[path.stem] == 1 else f"{path.absolute().parent.name}/{path.stem}"
        if any(run.label == label for run in runs):
            label += f" ({len(runs) + 1})"
        runs.append(replace(load(path), label=label))
    return runs


def _check_folder(folder: Path, names: Iterable[str]) -> None:
    """An earlier report is known by its README."""
    readme = folder / "README.md"
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"--out: {folder} is not a folder")
    if readme.exists() and readme.read_bytes().startswith(_SIGNATURE.strip().encode()):
        return
    for path in (folder / name for name in names):
        if path.exists():
            raise UsageError(f"--out: {path} is not a report's, and would be replaced: choose another folder")


def _old_plots(folder: Path) -> set[str]:
    readme = folder / "README.md"
    text = readme.read_text("utf-8", "replace") if readme.exists() else ""
    return set(re.findall(r"^!\[.*\]\(([\w-]+\.png)\)$", text, re.MULTILINE))


def _replace_report(folder: Path, files: dict[str, bytes]) -> None:
    _check_folder(folder, files)
    folder.mkdir(parents=True, exist_ok=True)
    outdated = _old_plots(folder) - set(files)
    save_all({folder / name: content for name, content in files.items()})
    for name in outdated:
        (folder / name).unlink(missing_ok=True)


def run(options: argparse.Namespace) -> int:
    runs = _load_all(options.runs)
    if options.merge:
        runs = _merge_alike(runs)

    # matplotlib takes a second to load, which the other commands need not wait for.
    from breakeven_tools.report import canvas, outline

    with canvas.house_style():
        blocks = outline.summary(runs)
    texts = {
        "README.md": _SIGNATURE + as_markdown(blocks),
        "results.csv": csv_text(runs),
        "index.html": as_page(outline.TITLE, [*blocks, Heading("Every row"), all_rows_table(runs)]),
    }
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    files |= {block.file_name: block.png for block in blocks if isinstance(block, Picture)}
    _replace_report(options.out, files)

    for one in runs:
        print(one_line(f"{one.label}: {machine.headline(one)}"), end="\n\n")
        texts_of_series = [verdicts.as_text(s) for s in series_of(one) if has_gpu_rows(s)]
        print(*(texts_of_series or [outline.NO_VERDICT]), *map(one_line, one.warnings()), sep="\n")
        print()
    print("The report:", (options.out / "index.html").absolute())
    return OK
