"""The manual's tables of numbers, and the output that it shows. Each function returns Markdown."""

import json
import math
import textwrap
from dataclasses import replace

from breakeven.answers import summary
from breakeven.answers.caveats import caveats
from breakeven.comparing import gate, outline
from breakeven.comparing.saved import judge_rows
from breakeven.document import Bullets, as_plain_text
from breakeven.estimate import profile
from breakeven.estimate.accuracy import accuracy
from breakeven.pipelines.tables import MARK
from breakeven.report.csv_file import COUNTERS
from breakeven.rows import Row
from breakeven.runs import load
from breakeven.sheets import cards
from breakeven.sides import GPU_SIDES
from breakeven.text import factor
from manual import card_errors, figures, published
from manual.layout import printed, table
from manual.published import row

GPUS = ("h100", "h200")


def answers() -> str:
    """The table that ends a run, with whatever weakens it."""
    searches = published.searches("h100")
    weaknesses = list(dict.fromkeys(caveat for series in searches for caveat in caveats(series)))
    blocks = summary.summary(searches, [])[:2]
    return printed(as_plain_text([*blocks, Bullets(weaknesses)] if weaknesses else blocks))


def verdicts(workload: str) -> str:
    series = published.searched_answer("h100", workload, "resident", "all_cores").series
    return printed(as_plain_text(summary.in_full(series)))


def answer_as_data() -> str:
    found = published.searched_answer("h100", "add", "resident", "all_cores").as_json()
    found["best_speedup"] = round(found["best_speedup"], 1)
    first = textwrap.fill(
        json.dumps(found, separators=(",", ":")).replace(',"', ', "'), 100, subsequent_indent=" " * 14
    )
    lists = '"step_answers": [], "calls": [], "costs": [], "placements": [], "warnings": []'
    return '```json\n{"answers": [' + first.replace('":', '": ') + "],\n " + lists + "}\n```\n"


def output(name: str) -> str:
    return printed(published.text(name))


def pipeline_answer(*sizes: str) -> str:
    """The lines for those sizes that were really run."""
    header, *lines = published.text("pipeline").split("\n\n")[2].splitlines()
    shown = [line for line in lines if line.split()[0] in sizes and MARK not in line]
    return "```text\n" + "\n".join([header, *shown]) + "\n```\n"


def comparison() -> str:
    """The largest scans in the suite and in its repeat, where gpu_tuned is made a tenth slower."""
    old, new = load(published.RESULTS / "h100/suite.json"), published.run("repeat")

    def planted(one: Row) -> Row:
        slower = {"real_time": one.ns * 1.1, "call_ns": one.call_ns + one.ns * 0.1}
        return Row(one.name, [one.entries[0] | slower]) if one.family == "scan/gpu_tuned/f32" else one

    whole = gate.compared(old, new, judge_rows([(old.rows[one.name], planted(one)) for one in new.passed()]))
    shown = [one for one in whole.rows if one.name.startswith("scan/") and f"/n:{2**28}/" in one.name]
    return printed(outline.for_terminal(replace(whole, rows=shown, variants=[]), "").split("\n\n")[0])


def counters() -> str:
    lines = [[f"`{one['name']}`", one["unit"], one["meaning"]] for one in COUNTERS]
    return table(["counter", "unit", "meaning"], lines, text_columns=3)


def published_runs() -> str:
    lines = []
    for gpu in GPUS:
        setting = published.run(gpu).setting
        host = f"{setting('threads')} virtual cores of {setting('cpu')}"
        facts = [setting("gpu"), host, setting("toolkit"), f"`{setting('commit')}`"]
        lines.append([f"[`{gpu}`]({gpu}/README.md)", *map(str, facts)])
    return table(["folder", "GPU", "host", "CUDA", "commit"], lines, text_columns=5)


def spins() -> str:
    empty = row("spin:spin/gpu_none/u32").ns
    lines = [["does nothing", f"{empty / 1e3:,.2f}", ""]]
    for variant, length in {"10us": "10 µs", "100us": "100 µs", "1ms": "1 ms"}.items():
        ns = row(f"spin:spin/gpu_{variant}/u32").ns
        lines.append([f"spins for {length}", f"{ns / 1e3:,.2f}", f"{(ns - empty) / 1e3:,.2f}"])
    return table(["the kernel", "measured, µs", "without the empty kernel's time, µs"], lines)


def costs_of_a_step() -> str:
    launches = "host_sync launch shared thrust graph pdl_stream pdl_graph"
    persistent = "grid_sync cluster atomic_barrier flag_barrier ready_flags work_queue"
    techniques = [f"gpu_{one}" for one in f"{launches} {persistent}".split()]
    sizes = {"2,000": "2000", "100,000": "1e5", "10^6": "1e6", "2^24": "2^24"}

    def cell(variant: str, n: str) -> str:
        too_large = variant == "gpu_cluster" and n in ("1e6", "2^24")
        return "" if too_large else figures.ns_a_step(f"stencil/{variant}@{n}")

    lines = [
        [f"`{variant}`", *(cell(variant, n) for n in sizes.values())]
        for variant in [*techniques, "bound_no_sync", "gpu_tuned", "cpu_omp", "cpu_tuned"]
    ]
    return table(["variant", *(f"n = {n}" for n in sizes)], lines)


def costs_of_deciding() -> str:
    lines = [
        [f"`{variant}`", *(figures.ns_a_step(f"relax-{every}:relax/{variant}") for every in (1, 20))]
        for variant in ("gpu_host_check", "gpu_while", "gpu_grid_sync", "gpu_tuned", "cpu_tuned")
    ]
    return table(["variant", "`every` = 1", "`every` = 20"], lines)


def heat_rates() -> str:
    variants = ["gpu_launch", "gpu_shared", "gpu_graph", "gpu_grid_sync", "gpu_tuned"]
    squares = [("8192", "f32"), ("8192", "f64"), ("8191", "f32"), ("1024", "f32")]
    cubes = [
        ("512", "f32"),
        ("512", "f64"),
        *((run, "f32") for run in ("511", "128", "128-once", "100", "64")),
    ]
    lines = []
    for workload, power, grids in (("heat2d", "²", squares), ("heat3d", "³", cubes)):
        for run, type_name in grids:
            addresses = [f"heat-{run}:{workload}/{variant}/{type_name}" for variant in variants]
            case = [run.removesuffix("-once") + power, type_name, f"{row(addresses[0]).steps:,}"]
            lines.append([*case, *map(figures.billions_a_second, addresses)])
    return table(["grid", "type", "steps", *(f"`{variant}`" for variant in variants)], lines, text_columns=2)


def rule_rates() -> str:
    rules = {
        "star9": "a 2-D star of radius 2",
        "box25": "a 2-D box of radius 2",
        "star13": "a 3-D star of radius 2",
        "box27": "a 3-D box of radius 1",
        "wave2d": "a 2-D wave of order 4",
        "wave3d": "a 3-D wave of order 8",
        "gray_scott": "two chemicals in 2-D",
    }
    variants = ["gpu_launch", "gpu_tuned"]
    lines = [
        [
            f"`{name}`",
            rule,
            one,
            *(figures.billions_a_second(f"rule-{name}:{name}/{v}/{one}") for v in variants),
        ]
        for name, rule in rules.items()
        for one in sorted({key.type for key, _ in published.run(f"rule-{name}").workload_rows()})
    ]
    return table(
        ["workload", "rule", "type", *(f"`{variant}`" for variant in variants)], lines, text_columns=3
    )


def chunked_scans() -> str:
    def cells(variant: str) -> list[str]:
        ending = r" +([\d.]+ m?s) .*?whole process ([\d.]+ s), peak resident (\d+)"
        large, small = (published.found_in("chunked", f"{variant}/u32/n:{n}{ending}") for n in (10**9, 10**8))
        return [f"`{variant}`", small[1], large[1], large[2], f"{max(int(large[3]), int(small[3]))} MiB"]

    copy = published.found_in("chunked", r"cp .*?whole process ([\d.]+ s)")[1]
    header = ["", "10^8 elements", "10^9 elements (4 GB)", "the whole command, at 10^9", "peak memory"]
    return table(header, [cells("chunked_cpu"), cells("chunked_gpu"), ["`cp` of the file", "", copy, "", ""]])


def data_sheets() -> str:
    columns = {"memory_gb": "GB", "gb_per_s": "GB/s", "f32_tflops": "f32", "f64_tflops": "f64"}
    columns |= {f"{kind}_tensor_tflops": f"tensor {kind}" for kind in ("f16", "f32", "f64")}
    columns |= {"l2_mib": "L2, MiB", "bus_gb_per_s": "bus, GB/s"}
    lines = [
        [f"`{name}`", *(f"{sheet[figure]:,g}" if figure in sheet else "" for figure in columns)]
        for name, sheet in cards().items()
    ]
    return table(["card", *columns.values()], lines)


def errors_of_cards() -> str:
    return card_errors.as_table()


def errors_of_estimates() -> str:
    lines = []
    for target, source in (GPUS[::-1], GPUS):
        found = accuracy(profile.published(target), profile.published(source))
        errors = [found.time_errors[side.title] for side in GPU_SIDES]
        crossings = list((found.crossing_factors | found.nearly_level).values())
        worst = factor(max(crossings)) if max(crossings) < math.inf else "one was missed"
        times = [
            str(sum(map(len, errors))),
            f"{found.median_error:.1%}",
            *(f"{max(one):.0%}" for one in errors),
        ]
        lines.append([target.upper(), source.upper(), *times, str(len(crossings)), worst])
    header = ["times compared", "median error", "worst, data on the GPU", "worst, with transfers"]
    return table(
        ["estimated", "from", *header, "crossings compared", "worst crossing"], lines, text_columns=2
    )
