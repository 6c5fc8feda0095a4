"""Answers with no GPU: from the published ones, from a saved run, from a data sheet, and as a best case."""

import json
import os
import re

import pytest
from fake_bench import failure
from fake_search import pick
from tool_support import BENCH, RELEASE_1, ROOT, SCRIPTS, call, name_of, needed, row, start, write_run

from breakeven.answers.caveats import caveats
from breakeven.estimate.accuracy import accuracy
from breakeven.estimate.choice import Choice, answering_series, choice_saved_in, choose
from breakeven.estimate.models import BestCase
from breakeven.estimate.profile import published
from breakeven.runs import run_of
from breakeven.series import Basis
from breakeven.sides import RESIDENT

# One nanosecond an item, so the crossing is the GPU's time in ns. The scan moves 8 bytes an item too.
NO_GPU = {"gpu": "", "curves": {"cpu_tuned": [0, 1]}, "one_core": {"cpu_tuned": [0, 8]}}
NO_GPU_SCAN = NO_GPU | {"workload": "scan"}


def time_of(gpu, workload, n):
    (series,) = [one for one in published(gpu).series if one.workload == workload]
    return RESIDENT.ns(next(case for case in series.cases if case.n == n))


@pytest.mark.parametrize(("target", "source"), [("h100", "h200"), ("h200", "h100")])
def test_the_published_error(target, source, capsys):
    found = accuracy(published(target), published(source))
    assert f"is {found.median_error:.1%}." in call(capsys, "gpu", target, "--estimate_from", source)[1]
    assert found.median_error <= 0.1 and min(map(len, found.time_errors.values())) > 50
    assert len(found.crossing_factors) >= 6 and max(found.crossing_factors.values()) <= 1.5


@pytest.mark.parametrize("gpu", ["h100", "h200"])
def test_no_published_row_beats_its_best_case(gpu):
    profile = published(gpu)
    shares = [
        ns / BestCase(profile.limits, series.type).predict(RESIDENT, case).ns
        for series in profile.series
        for case in series.cases
        if (ns := RESIDENT.ns(case)) and (case.bytes or case.operations)
    ]
    assert len(shares) > 100 and 0.9 <= min(shares) < 1.1


def test_a_search_against_a_published_gpu(fake):
    found = pick(fake.data("--gpu=h100", **NO_GPU_SCAN)["answers"], "resident", "all_cores")
    assert found["estimated"] and not found["best_case"]
    assert found["from_n"] == pytest.approx(time_of("h100", "scan", 2**14), rel=0.15)
    assert found["best_speedup"] == pytest.approx(2**28 / time_of("h100", "scan", 2**28), rel=0.05)
    output = fake.search("--gpu=H200", **NO_GPU_SCAN)[1]
    assert output.count("scan f32 (estimate)") == 1 and "the NVIDIA H200 was not" in output


@pytest.mark.parametrize("kind", ["card", "cards", "sheet", "run"])
def test_a_saved_search_is_reported_against_its_gpus_and_prices(fake, tmp_path, capsys, kind):
    file, found = tmp_path / "gpu.json", tmp_path / "found.json"
    if kind == "run":
        fake.data("--out", file, "--max_size=2^16", workload="scan")
    else:
        file.write_text('{"gb_per_s": 300, "f32_tflops": 8}')
    gpu = {"card": "H200", "cards": "t4,a100"}.get(kind, file)
    data = fake.data("--gpu", gpu, "--cost=gpu=2,cpu=1", "--max_size=2^16", "--out", found, **NO_GPU_SCAN)
    file.unlink()
    other = write_run(tmp_path / "other.json", [], gpu="", min_time="0.05s")
    output = call(capsys, "report", other, found, "--merge", "--out", tmp_path / "out", "--format=json")[1]
    assert json.loads(output) == data | {"run": "other"} and data["answers"][0]["cheaper_from_n"]


def test_a_saved_gpu_gives_way_to_measured_rows_and_comes_from_release_1_1_too():
    rows = [row(v, 1000, 9, workload=w, bytes=8) for w, v in [("a", "cpu_a"), ("b", "cpu_a"), ("b", "gpu_a")]]
    run = run_of("", {"context": {"breakeven_estimated_gpu": "h200"}, "benchmarks": rows})
    found = answering_series(run, choice_saved_in(run, None))
    assert [(one.basis, one.gpu) for one in found] == [(Basis.BEST_CASE, "h200"), (Basis.MEASURED, "")]


def test_a_serial_workload_is_not_said_to_race_all_cores(fake):
    output = fake.search("--gpu=h100", **NO_GPU_SCAN | {"one_core": {}})[1]
    assert "one download, against the best CPU row" in output


def test_a_gpu_here_is_not_measured_when_another_is_named(fake):
    fake.data("--gpu=h100", workload="scan")
    rows = [row for flags in fake.starts() for row in flags["rows"]]
    assert rows and not any(re.search("gpu_|e2e_", row) for row in rows)


def test_anyones_saved_search_stands_for_their_gpu(fake, tmp_path):
    theirs = fake.data("--out", tmp_path / "theirs.json", power=2, default_sizes=[2**14])["answers"]
    ours = fake.data("--gpu", tmp_path / "theirs.json", power=2, default_sizes=[2**14], gpu="")["answers"]
    assert [one["estimated"] for one in theirs + ours] == [False] * 4 + [True] * 4
    assert [one["from_n"] for one in ours] == pytest.approx([one["from_n"] for one in theirs], rel=0.03)


def test_a_data_sheet_scales_the_published_rows(fake, tmp_path):
    sheet = {"name": "Small", "gb_per_s": 335.2, "f32_tflops": 6.6, "launch_us": 20, "l2_mib": 4}
    (tmp_path / "sheet.json").write_text(json.dumps(sheet))
    found = pick(
        fake.data("--gpu", tmp_path / "sheet.json", **NO_GPU_SCAN)["answers"], "resident", "all_cores"
    )
    assert found["from_n"] > 20_000 and not found["best_case"]
    n = 2**28
    assert found["best_speedup"] >= 0.95 * n / (10 * time_of("h100", "scan", n))
    assert found["best_speedup"] <= 4 * 335.2 / 8


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "rtx5090 nor a file"),
        ('{"gb_per_s": 300}', "'f32_tflops' must be a number above zero"),
        ('{"gb_per_s": 0, "f32_tflops": 1}', "'gb_per_s' must be a number above zero"),
        ('{"gb_per_s": 3.35, "f32_tflops": 67}', "'gb_per_s' is in GB/s"),
        ('{"gb_per_s": 3.2e11, "f32_tflops": 8}', "'gb_per_s' is in GB/s"),
        ('{"gb_per_s": 320, "f32_tflops": 8100}', "'f32_tflops' is in TFLOP/s"),
        ('{"gb_per_s": 25, "f32_tflops": 472}', "in TFLOP/s and in GB/s"),
        ('{"gb_per_s": 320, "f32_tflops": 8, "f64_tflops": 254}', "Both are in TFLOP/s"),
        ('{"gb_per_s": 320, "f32_tflops": 8, "l2_mib": 4096}', "'l2_mib' is in MiB"),
        ('{"gb_per_s": 320, "f32_tflops": 8, "launch_us": 5000}', "'launch_us' is in µs"),
        ('{"gb_per_s": 320, "f32_tflops": 8, "bus_gb_per_s": 16000}', "'bus_gb_per_s' is in GB/s"),
        ('{"GBps": 300}', "'GBps' is none of name, gb_per_s"),
        ('{"benchmarks": []}', "is not a run of breakeven on a GPU"),
        ('{"benchmarks": [], "context": {"breakeven_gpu": "Theirs"}}', "nor all the limit/ rows"),
        ("{", "cut short"),
    ],
)
def test_an_unusable_profile(fake, tmp_path, text, cause):
    if text:
        (tmp_path / "gpu.json").write_text(text)
    status, output, messages = fake.search("--gpu", tmp_path / "gpu.json", **NO_GPU)
    assert (status, output) == (2, "") and cause in messages


def test_without_a_gpu_the_flag_is_suggested(fake):
    status, _, message = fake.search(**NO_GPU)
    assert status == 2 and "--gpu=h100" in message


def test_a_workload_with_only_cpu_code_gets_a_best_case_from_this_gpus_limits(fake):
    # At 16 times 10 TFLOP/s an item takes 0.1 ns, after a launch of 8 µs; across the bus it takes 0.2 ns.
    model = NO_GPU | {"gpu": "Fake GPU", "machine": True, "operations": 16_000}
    found = fake.data(**model)["answers"]
    assert all(one["estimated"] and one["best_case"] for one in found)
    assert pick(found, "resident", "all_cores")["from_n"] == pytest.approx(8000 / 0.9, rel=0.02)
    output = fake.search(**model)[1]
    assert (
        "on the GPU, even a perfect kernel loses below n=8,900, and wins at most 10.0× up to n=268,435,456"
        in output
    )
    assert "transfers, even a perfect kernel loses below n=10,000, and wins at most 5.00×" in output


def test_the_report_of_such_a_search_gives_the_best_case_too(fake, tmp_path, capsys):
    model = NO_GPU | {"gpu": "Fake GPU", "machine": True, "operations": 1000}
    found = fake.data("--out", tmp_path / "found.json", **model)["answers"]
    output = call(capsys, "report", tmp_path / "found.json", "--out", tmp_path / "out", "--format=json")[1]
    assert json.loads(output)["answers"] == found
    assert "even a perfect kernel" in (tmp_path / "out" / "README.md").read_text()


def test_a_failed_gpu_variant_is_not_replaced_by_a_best_case():
    suite = json.loads((RELEASE_1 / "h100" / "suite.json").read_text())
    kept = [one for one in suite["benchmarks"] if re.match("limit|add/cpu", one["name"])]
    for more, basis in [([], Basis.BEST_CASE), ([failure(name_of("gpu_a", 10))], Basis.MEASURED)]:
        (series,) = answering_series(run_of("in memory", suite | {"benchmarks": kept + more}), Choice())
        assert series.basis == basis


def test_what_a_data_sheet_leaves_out_is_shown(tmp_path, capsys):
    (tmp_path / "small.json").write_text('\ufeff{"gb_per_s": 300, "f32_tflops": 8, "bus_gb_per_s": 16}')
    status, output, _ = call(capsys, "gpu", tmp_path / "small.json")
    facts = dict(re.findall(r"^(.+?)  +(.+)$", output, re.MULTILINE))
    assert (status, facts["memory, rated"], facts["f32 arithmetic"]) == (0, "300 GB/s", "8.00 TFLOP/s")
    assert (facts["upload"], facts["L2 cache"], facts["measured workloads"]) == (
        "13.8 GB/s",
        "50 MiB",
        "none",
    )
    assert call(capsys, "gpu", tmp_path / "small.json", "--estimate_from=h100")[0] == 2


def test_a_users_workload_is_not_taken_for_ours_by_its_name(fake):
    found = fake.data("--gpu=h100", **NO_GPU, workload="add")["answers"]  # ours moves 12 bytes an item
    assert len(found) == 4 and all(one["best_case"] for one in found)
    found = fake.data("--gpu=h100", gpu="", workload="scan", curves={"cpu_sort": [0, 1]})["answers"]
    assert found and all(one["best_case"] for one in found)


@pytest.mark.parametrize("operations", [0, 1000])
def test_a_best_case_says_if_it_knows_of_no_arithmetic(operations):
    entries = [row("cpu_a", 1000, 1e6, workload="mine", bytes=8000, operations=operations)]
    (series,) = answering_series(run_of("", {"context": {}, "benchmarks": entries}), choose("h100"))
    assert any("arithmetic to be free" in str(one) for one in caveats(series)) == (operations == 0)


def test_the_steps_of_an_estimate_need_not_be_those_that_were_measured(tmp_path, capsys):
    def speedup(steps):
        run = write_run(
            tmp_path / "run.json",
            [row("cpu_tuned", 2**20, 1e6 * steps, workload="stencil", steps=steps, bytes=2**23 * steps)],
            gpu="",
        )
        output = call(capsys, "report", run, "--out", tmp_path / "out", "--gpu=h100", "--format=json")[1]
        return [one["best_speedup"] for one in json.loads(output)["answers"]]

    (resident, moved), (resident_long, moved_long) = speedup(2000), speedup(200_000)
    assert resident == pytest.approx(resident_long, rel=0.1) and moved < 0.7 * moved_long < resident_long


@pytest.mark.parametrize("limit", [10**4, 10**6])
def test_a_run_that_converges_is_estimated_by_the_steps_that_it_takes(tmp_path, capsys, limit):
    def rows(variant, ns, steps, taken_by_size):
        return [
            row(variant, n, ns * taken, workload="relax", steps=steps, bytes=8 * n * taken)
            | {"steps_taken": taken, "call_ns": ns * taken}
            for n, taken in taken_by_size.items()
        ]

    theirs = write_run(tmp_path / "theirs.json", rows("gpu_tuned", 100, 10**4, {100: 2000, 10**5: 4000}))
    ours = write_run(tmp_path / "ours.json", rows("cpu_tuned", 1000, limit, {1000: 2500, 3000: 3000}), gpu="")
    output = call(capsys, "report", ours, "--out", tmp_path / "out", f"--gpu={theirs}", "--format=json")[1]
    found = json.loads(output)["answers"][0]
    assert not found["best_case"] and found["best_speedup"] == pytest.approx(10, rel=0.02)


def test_a_report_estimates_by_default_only_for_a_run_without_a_gpu(tmp_path, capsys):
    entries = [row("cpu_tuned", 10**k, 10**k, workload="scan", bytes=8 * 10**k) for k in range(2, 8)]
    for gpu, words in [("", "scan f32 (estimate)"), ("Fake GPU", "No verdict")]:
        run = write_run(tmp_path / "run.json", entries, gpu=gpu)
        assert words in call(capsys, "report", run, "--out", tmp_path / "out", "--default_gpu=h100")[1]
        assert words in (tmp_path / "out" / "README.md").read_text()
        assert "gpu_" not in (tmp_path / "out" / "results.csv").read_text()


def test_the_real_program_against_the_published_h100():
    flags = ["--gpu=h100", "--format=json", "--max_size=2^18", "--benchmark_min_time=5x", "--threads=1"]
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    result = start(
        SCRIPTS / "breakeven", "pi_rng", "--bench", needed(BENCH), *flags, env=environment, cwd=ROOT
    )
    found = pick(json.loads(result.stdout)["answers"], "resident", "one_core")
    assert result.returncode == 0 and found["estimated"] and not found["best_case"]
    assert found["measured_to"] == 2**18
