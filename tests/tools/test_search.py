"""The search, against a program whose crossings are known."""

import re

import pytest
from fake_search import (
    CURVES,
    MOVED_ALL,
    MOVED_ONE,
    RESIDENT_ALL,
    RESIDENT_ONE,
    answers_in,
    assert_brackets,
    crossing_of,
    pick,
    sizes_in,
)
from tool_support import BENCH, SCRIPTS, call, needed, start, write_script

from breakeven import flags
from breakeven.program import find_program


def test_each_crossing_is_bracketed_in_a_few_starts(fake):
    answers = fake.answers()
    assert_brackets(*sizes_in(answers[RESIDENT_ONE]), crossing_of("cpu_simd", "gpu_tuned"))
    assert_brackets(*sizes_in(answers[RESIDENT_ALL]), crossing_of("cpu_tuned", "gpu_tuned"))
    assert answers[MOVED_ALL].startswith("never, up to n=268,435,456")
    above, below = sizes_in(answers[MOVED_ONE])
    assert below <= crossing_of("cpu_simd", "e2e_pageable") <= above <= 1.35 * below
    assert len(fake.starts()) <= 6


def test_the_size_from_which_a_call_is_cheaper_is_closed_in_on(fake):
    cliff = 1.3e7  # far from where a line between the sweep's sizes would put it
    found = fake.data("--cost=gpu=22,cpu=1", curves=CURVES | {"cpu_tuned": [1500, 0.1, cliff, 2**62, 4]})
    assert pick(found["answers"], "resident", "all_cores")["cheaper_from_n"] == pytest.approx(cliff, rel=0.2)
    assert len(fake.starts()) <= 6


def test_variants_that_cannot_win_are_dropped(fake):
    fake.answers()
    screening, *later = [" ".join(flags["rows"]) for flags in fake.starts()]
    assert "gpu_slow" in screening and not re.search("beginner|bound_|page_locked", screening)
    assert not any("gpu_slow" in pattern for pattern in later)


def test_a_lead_that_changes_hands_again_has_each_range_named(fake):
    answer = fake.answers(curves=CURVES | {"gpu_tuned": [8000, 0.005, 3e6, 5e7, 100], "gpu_slow": [9e9, 9]})
    assert "and again from" in answer[RESIDENT_ALL]
    sizes = sizes_in(answer[RESIDENT_ALL])
    assert len(sizes) == 6
    for index, truth in enumerate([crossing_of("cpu_tuned", "gpu_tuned"), 3e6, 5e7]):
        assert_brackets(*sizes[2 * index : 2 * index + 2], truth)


@pytest.mark.parametrize("seed", range(3))
def test_a_crossing_in_noise_is_said_to_be_lost(fake, seed):
    answer = fake.answers(noise=0.4, seed=seed)[MOVED_ONE]
    above, below = sizes_in(answer)
    assert "too close to call between" in answer
    assert below / 1.25 < crossing_of("cpu_simd", "e2e_pageable") < above * 1.25


def test_sizes_that_are_left_out_bound_the_answer(fake):
    status, output, _ = fake.search(fits=2**22)
    assert status == 0 and "too little memory" in output
    assert answers_in(output)[MOVED_ALL].startswith("never, up to n=4,194,304")


def test_no_size_fits(fake):
    status, _, messages = fake.search(fits=0)
    assert status == 2 and "too little memory" in messages


def test_the_time_limit_keeps_the_finished_rows(fake):
    status, output, _ = fake.search("--time_limit=5", hangs_from=2**26)
    assert status == 0 and "stopped early" in output and "saxpy f32 did not fit in --time_limit=5." in output
    assert answers_in(output)[MOVED_ALL].startswith("never, up to n=16,777,216")


def test_a_failed_row_fails_the_search_and_never_wins(fake):
    status, output, _ = fake.search(failing=["gpu_tuned"])
    assert status == 1 and output.count("other sizes: wrong at index 3") == 1
    assert answers_in(output)[RESIDENT_ALL].startswith("never")


def test_a_users_own_names(fake):
    curves = {"cpu_scalar": CURVES["cpu_simd"], "gpu_a+b": CURVES["gpu_tuned"]}
    answers = fake.answers(workload="blur(3.3)", types=["u8"], default_sizes=[2**16], curves=curves)
    assert_brackets(*sizes_in(answers[RESIDENT_ONE]), crossing_of("cpu_simd", "gpu_tuned"))
    assert all(answers[question].startswith("not measured") for question in (RESIDENT_ALL, MOVED_ONE))
    assert max(int(n) for flags in fake.starts() for n in flags["sizes"].split(",")) == 2**16


def test_each_type_and_step_count_has_its_own_search(fake):
    given = ["--steps=1,50", "--types=f32,u32", "--max_size=10^5", "--threads=3"]
    _, output, _ = fake.search(*given, iterated=True, types=["f32", "u32"])
    parts = {
        title: answers_in(part) for title, part in re.findall(r"(.*): is the GPU.*\n\n((?:.+\n)+)", output)
    }
    assert set(parts) == {f"saxpy {t}, {steps}" for t in ("f32", "u32") for steps in ("1 step", "50 steps")}
    truth = crossing_of("cpu_simd", "gpu_tuned") / 50
    assert_brackets(*sizes_in(parts["saxpy u32, 50 steps"][RESIDENT_ONE]), truth)
    assert all(flags["threads"] == "3" for flags in fake.starts())


def test_one_core_is_the_best_variant_on_one_thread(fake):
    answers = fake.answers(one_core={"cpu_tuned": [10, 0.25]})
    assert_brackets(*sizes_in(answers[RESIDENT_ONE]), (8000 - 10) / (0.25 - 0.005))


def test_a_variant_with_a_large_fixed_cost_is_kept_for_the_large_sizes(fake):
    answers = fake.answers(curves=CURVES | {"gpu_library": [2e5, 0.0001]})
    assert answers[RESIDENT_ALL].endswith("by gpu_library")


def test_each_problem_has_its_verdicts_and_the_best_tuning_setting_is_named(fake):
    axes = {
        "problem_axes": {"density": {"0.25": 1, "1e-05": 0.1, "0.5": 2}},
        "tuning_axes": {
            "gpu_tuned": {"tile": {"8": 900, "16": 1, "32": 1.5, "64": 0.1}, "order": {"rows": 1}}
        },
    }
    _, output, _ = fake.search("--axis=density=0.25,1e-05", "--axis=tile=8,16,32", **axes)
    for density, factor in [("0.25", 1), ("1e-05", 0.1)]:
        part = output.partition(f"saxpy f32, density={density}: ")[2].split("\n\n")[1]
        answer = answers_in(part)[RESIDENT_ALL]
        assert_brackets(*sizes_in(answer), crossing_of("cpu_tuned", "gpu_tuned") / factor)
        assert answer.endswith("by gpu_tuned (tile=16, order=rows)")
    assert "density=0.5" not in output
    swept = " ".join(fake.starts()[1]["rows"])
    assert set(re.findall(r"gpu_tuned/f32/n:268435456/[^/]*/tile:(\d+)", swept)) == {"16", "32"}


def test_n_is_the_side_of_a_matrix(fake):
    answers = fake.answers(power=3, default_sizes=[256, 4096])
    assert_brackets(*sizes_in(answers[RESIDENT_ALL]), crossing_of("cpu_tuned", "gpu_tuned") ** (1 / 3))
    screened, swept = ([int(n) for n in start["sizes"].split(",")] for start in fake.starts()[:2])
    assert max(screened) == 256 and {512, 1024, 2048, 4096} <= set(swept)


def test_a_workload_that_rounds_its_sizes(fake):
    above, below = sizes_in(fake.answers(squares=True)[RESIDENT_ALL])
    assert_brackets(above, below, crossing_of("cpu_tuned", "gpu_tuned"))
    assert round(above**0.5) ** 2 == above


@pytest.mark.parametrize(
    ("model", "caveat"),
    [
        ({"context": {"warnings": ["It is not optimised."]}}, "It is not optimised."),
        ({"more": {"gpu_tuned": {"verified": 0}}}, "were not checked"),
        ({"more": {"gpu_tuned": {"gpu_busy": 1}}}, "Another process"),
        ({"more": {"e2e_pageable": {"resident": ["weights"]}}}, "stays on the GPU: weights"),
        ({"one_core": {"cpu_tuned": [10, 0.1]}}, "No CPU variant gained from threads"),
    ],
)
def test_caveats_stand_beside_the_verdicts_of_the_search_and_the_report(
    fake, tmp_path, capsys, model, caveat
):
    assert caveat not in fake.search("--max_size=2^18")[1]
    assert caveat in fake.search("--max_size=2^18", "--out", tmp_path / "found.json", **model)[1]
    assert caveat in call(capsys, "report", tmp_path / "found.json", "--out", tmp_path / "report")[1]
    assert caveat in (tmp_path / "report" / "README.md").read_text().partition("## Each workload")[0]


@pytest.mark.parametrize("text", ["1000000", "1e6", "10^6", "1000^2", " 1.0e6", "125000..1100000", "5,1e6"])
def test_a_size_takes_the_programs_forms(text):
    assert flags.largest_count(text) == 10**6


@pytest.mark.parametrize("text", ["0", "1.5", "2^63", "nan", "inf", "ten", "", "2^-1"])
def test_other_sizes_are_refused(fake, text, capsys):
    with pytest.raises(SystemExit, match="2"):
        fake.search(f"--max_size={text}")
    assert "is not a whole number" in capsys.readouterr().err


def test_the_report_of_the_saved_rows_gives_the_same_answers(fake, tmp_path, capsys):
    answers = fake.answers("--out", tmp_path / "found.json", iterated=True)
    _, output, _ = call(capsys, "report", tmp_path / "found.json", "--out", tmp_path / "report")
    assert answers_in(output) == answers and len(answers) == 4
    assert "100 steps, falling to 10" in output
    assert str(tmp_path) not in (tmp_path / "found.json").read_text()


@pytest.mark.parametrize(
    ("flags", "model", "cause"),
    [
        ([], {"gpu": ""}, "needs a GPU (no driver)"),
        ([], {"ask": "sort"}, "no workload 'sort'; the program has saxpy"),
        ([], {"curves": {"cpu_scalar": [1, 1]}}, "no gpu_ variant"),
        (["--steps=5"], {}, "saxpy has no steps"),
        (["--types=f64"], {}, "in f64"),
        (["--out=no/such/folder.json"], {}, "cannot write"),
        (["--bench=no-such-program"], {}, "is not a program"),
        (["-lcublas"], {}, "-lcublas is a flag for the compiler"),
        (["--bench=false"], {}, "ended with status 1"),
    ],
)
def test_refusals_name_their_cause(fake, flags, model, cause):
    status, output, messages = fake.search(*flags, **model)
    assert (status, output) == (2, "") and cause in messages and "measuring" not in messages


@pytest.mark.parametrize(
    ("argument", "hint"),
    [
        ("--sizes=100", "up to --max_size"),
        ("--input=a.npy", "breakeven report run.json"),
        ("--benchmark_filter=cpu", "WORKLOAD --bench=FILE"),
        ("kmeans", "say kmeans --bench=mine.cpp"),
        ("--other", "does not take --other: see --help"),
    ],
)
def test_the_programs_own_flags_get_a_hint(capsys, argument, hint):
    with pytest.raises(SystemExit, match="2"):
        call(capsys, "mine.cpp", argument)
    assert hint in capsys.readouterr().err


def test_a_built_program_in_place_of_a_workload(fake, capsys):
    status, _, message = call(capsys, fake.path)
    assert status == 2 and f"WORKLOAD --bench={fake.path}" in message


@pytest.mark.parametrize("command", ["mine", "explain"])
def test_a_crash_is_a_failure_and_is_named(tmp_path, capsys, command):
    program = write_script(tmp_path / "mine", "echo crashed in mine/gpu_a >&2; kill -SEGV $$")
    status, _, message = call(capsys, command, "--bench", program)
    assert status == 1 and "signal 11 (Segmentation fault): crashed in mine/gpu_a" in message


def test_the_real_program_without_a_gpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    result = start(SCRIPTS / "breakeven", "add", "--bench", needed(BENCH))
    assert result.returncode == 2 and "the search needs a GPU" in result.stderr


def test_the_program_is_the_one_in_the_chosen_build_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("BREAKEVEN_BUILD", str(tmp_path))
    program = write_script(tmp_path / "bench", "true")
    assert find_program(None, []) == str(program)
