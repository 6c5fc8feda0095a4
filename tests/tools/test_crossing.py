"""The words for each shape of race, and which rows take part."""

import re

import pytest
from fake_bench import entry, failure
from tool_support import name_of, row, write_run

from breakeven.answers.crossing import Point, race_of
from breakeven.answers.verdicts import verdicts
from breakeven.merge import merged
from breakeven.runs import load, run_of
from breakeven.series import series_of


@pytest.mark.parametrize(
    ("speedups", "words"),
    [
        ({10: 0.1, 100: 0.5}, "never, up to n=100; at best 0.500×, at n=100"),
        ({10: 0.1, 100: 1.01}, "never, up to n=100; too close to call above n=10;"),
        ({10: 2, 100: 3}, "from n=10 or less;"),
        ({10: 2}, "at n=10, the only size measured: 2.00×"),
        ({10: 0.5}, "not at n=10, the only size measured: 0.500×"),
        ({10: 1.01, 100: 0.99}, "too close to call from n=10 to n=100"),
        ({10: 0.5, 100: 2}, "from n=32 (likely 20 to 50; lost at 10, won at 100);"),
        ({100: 0.9, 110: 1, 120: 1.1}, "from n=110 (likely 100 to 120; lost at 100, won at 120);"),
        ({10: 0.5, 50: 1, 100: 2}, "from n=50 (…; lost at 10, won at 100, too close to call between);"),
        ({10: 2, 100: 0.5}, "from n=10 or less, until n=32 (likely 20 to 50; won at 10, lost at 100);"),
        (
            {1: 0.4, 2: 0.5, 10: 2, 20: 2, 40: 0.5, 50: 0.5, 80: 2, 90: 2},
            "from n=…lost at 2, won at 10), until n=28 (…won at 20, lost at 40), and again from n=63",
        ),
        ({100: 0.8, 120: 1.2, 140: 0.8, 170: 1.2}, "from n=…lost at 100, won at 170, too close to call"),
        ({10: 0.5, 100: 1.05, 1000: 0.5}, "never, up to n=1,000;"),
        ({10: 0.5, 100: 3, 1000: 0.5}, "never, up to n=1,000;"),
        ({2070: 0.7, 2190: 1.04}, "from n=2,180 ("),
    ],
)
def test_words(speedups, words):
    rows = [row(v, n, ns, noise=0) for n, s in speedups.items() for v, ns in [("cpu_a", s), ("gpu_a", 1)]]
    found = verdicts(*series_of(run_of("", {"benchmarks": rows})))["data on the GPU, against all cores"]
    assert re.match(re.escape(words).replace("…", ".*"), found), found


def crossings(speedups):
    points = [Point(n, speedup, 0.03) for n, speedup in speedups.items()]
    return race_of(points).crossings


def test_the_estimate_is_exact_for_a_power_law():
    (crossing,) = crossings({n: n / 300 for n in (10, 1000)})
    assert crossing.estimate == pytest.approx(300)


def test_the_estimate_lies_where_the_line_through_the_ties_passes_one():
    speedups = {10: 0.5, 1000: 0.98, 2000: 1, 3000: 1.02, 4000: 2}
    (crossing,) = crossings(speedups)
    assert crossing.estimate == pytest.approx(2000)


@pytest.mark.parametrize("order", [1, -1])
def test_a_search_decides_within_its_range_whatever_it_is_merged_with(tmp_path, order):
    def rows(cpu_times):
        times = [(v, n, ns) for n, cpu in cpu_times.items() for v, ns in [("cpu_simd", cpu), ("gpu_a", 100)]]
        return [entry(name_of(variant, n), ns) for variant, n, ns in times]

    search = write_run(tmp_path / "1.json", rows({10: 50, 100: 80, 120: 120}), arguments=["search", "add"])
    busier = write_run(tmp_path / "2.json", rows({30: 150, 100: 200, 1000: 900}))
    (series,) = series_of(merged([load(search), load(busier)][::order]))
    answer = verdicts(series)["data on the GPU, against one core"]
    assert answer.endswith("lost at 100, won at 120); at best 9.00×, at n=1,000, by gpu_a")


def test_a_side_whose_rows_failed_is_not_called_absent(tmp_path):
    entries = [entry(name_of(variant, 10), 5) for variant in ("cpu_simd", "gpu_a")]
    run = load(write_run(tmp_path / "run.json", [*entries, failure(name_of("cpu_tuned", 10))]))
    found = verdicts(*series_of(run))
    assert found["data on the GPU, against all cores"] == "not measured: cpu_tuned failed"
    assert found["with transfers, against one core"].startswith("not measured: there is no e2e_")


def test_each_side_is_its_best_eligible_row(tmp_path):
    times = {"cpu_scalar": 900, "cpu_simd": 800, "cpu_omp": 400, "cpu_tuned": 500, "e2e_pageable": 300}
    times |= {"e2e_staged": 200, "e2e_page_locked": 1, "bound_no_sync": 1, "multi_threads": 1}
    entries = [entry(name_of(variant, 10), ns) for variant, ns in times.items()]
    entries += [entry(name_of("gpu_a", 10), 10, call_ns=160), entry(name_of("gpu_b", 10), 50, call_ns=100)]
    (series,) = series_of(load(write_run(tmp_path / "run.json", [*entries, failure(name_of("gpu_c", 10))])))
    found = [answer.split(": ")[1][:4] for answer in verdicts(series).values()]
    assert found == ["8.00", "4.00", "4.00", "2.00"]


def test_one_core_is_unknown_where_a_threaded_variant_has_no_time_on_it(tmp_path):
    entries = [row("gpu_a", n, 100) for n in (10, 20)] + [
        row("cpu_loop", n, 900, threaded=False) for n in (10, 20)
    ]
    entries += [row("cpu_tiled", 10, 200, one_core_ns=400), row("cpu_tiled", 20, 200)]
    found = verdicts(*series_of(load(write_run(tmp_path / "run.json", entries))))
    assert found["data on the GPU, against one core"].startswith("at n=10, the only size measured: 4.00×")


def test_rows_are_classified_by_their_fields_and_not_their_names(tmp_path):
    entries = [
        row("gpu_a", 10, 800, kind="cpu", threaded=False),
        row("cpu_simd", 10, 1, kind="gpu", call_ns=100),
    ]
    entries.append(row("e2e_pageable", 10, 500, calls=8))
    found = verdicts(*series_of(load(write_run(tmp_path / "run.json", entries))))
    assert found["data on the GPU, against one core"].endswith("8.00×, by cpu_simd")
    assert found["with transfers, against one core"].startswith("not measured")


def test_step_counts_are_never_mixed_at_one_size(tmp_path):
    cases = [(10, 1000), (100, 1000), (1000, 100), (10, 5), (1000, 5)]
    entries = [entry(name_of("cpu_tuned", n, "stencil", steps), 1) for n, steps in cases]
    found = series_of(load(write_run(tmp_path / "run.json", entries)))
    assert [[(case.n, case.steps) for case in series.cases] for series in found] == [cases[:3], cases[3:]]


def test_a_search_at_one_step_count_leaves_the_crossing_of_the_default_steps_alone(tmp_path):
    def run(name, cases, **context):
        entries = [entry(name_of("cpu_tuned", n, "stencil", steps), 1) for n, steps in cases]
        return load(write_run(tmp_path / name, entries, **context))

    suite, search = [(10, 1000), (100, 500), (10_000, 20)], [(10, 50), (1000, 50), (10_000, 50)]
    found = series_of(merged([run("1.json", suite), run("2.json", search, arguments=["search", "stencil"])]))
    assert [[(case.n, case.steps) for case in one.deciding_cases()] for one in found] == [suite, search]


def test_a_users_own_cpu_row_is_not_called_all_cores(tmp_path):
    entries = [entry(name_of("cpu_loop", 10), 800), entry(name_of("gpu_a", 10), 10, call_ns=100)]
    (series,) = series_of(load(write_run(tmp_path / "run.json", entries)))
    found = verdicts(series)
    assert [question.split("against ")[1] for question in found] == ["the best CPU row"] * 2
    assert ": 8.00×" in found["data on the GPU, against the best CPU row"]
