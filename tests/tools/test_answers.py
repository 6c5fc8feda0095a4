"""Fitted crossings, the closing table, many calls, and the search over steps."""

import itertools
import json
import math
import random
import re

import pytest
from fake_search import CURVES, answers_in, crossing_of, pick
from tool_support import RELEASE_1, call, row, write_run

from breakeven.answers.answer import answer, answers
from breakeven.answers.calls import CallCosts
from breakeven.answers.summary import summary
from breakeven.document import as_plain_text
from breakeven.runs import load, run_of
from breakeven.series import series_of
from breakeven.sides import ALL_CORES, RESIDENT

CLOSE_SIZES = [round(100 * 1.2**power) for power in range(26)]


@pytest.fixture
def series_with(tmp_path):
    def make(speedups):
        rows = [
            row(v, n, ns, noise=0.01)
            for n, s in speedups.items()
            for v, ns in [("cpu_a", 1e4 * s), ("gpu_a", 1e4)]
        ]
        (series,) = series_of(load(write_run(tmp_path / "run.json", rows)))
        return series

    return make


def test_a_crossing_is_fitted_between_coarse_sizes(series_with):
    found = answer(series_with({10**k: 10**k / 90_000 for k in range(3, 8)}), ALL_CORES, RESIDENT)
    assert found.start.size == pytest.approx(90_000)
    assert 50_000 < found.start.low < 80_000 and 100_000 < found.start.high < 150_000


@pytest.mark.parametrize("error", [1 / 30, 30])
def test_no_single_point_decides_a_crossing(series_with, error):
    for spoilt in CLOSE_SIZES:
        series = series_with({n: n / 1000 * (error if n == spoilt else 1) for n in CLOSE_SIZES})
        found = answer(series, ALL_CORES, RESIDENT)
        assert found.start.size == pytest.approx(1000, rel=0.25) and found.end is None
        assert found.start.low <= 1000 <= found.start.high
        assert found.best.speedup < 3 * 9.54 or spoilt == CLOSE_SIZES[-1]


@pytest.mark.parametrize("spoilt", [CLOSE_SIZES[0], CLOSE_SIZES[9], CLOSE_SIZES[-1]])
def test_a_lone_win_is_no_crossing_but_is_mentioned(series_with, spoilt):
    text = as_plain_text(summary([series_with({n: 3 if n == spoilt else 0.5 for n in CLOSE_SIZES})], []))
    assert "never, up to 9.54k" in text and f"at {spoilt:,} contradicts its neighbours" in text


def test_a_lone_win_against_the_trend_of_coarse_sizes_is_no_crossing(series_with):
    found = answer(series_with({10: 5} | {10**k: 10**k / 90_000 for k in range(3, 8)}), ALL_CORES, RESIDENT)
    assert found.start.size == pytest.approx(90_000) and [point.n for point in found.overruled] == [10]


def test_all_cores_are_never_slower_than_one():
    rows = [row("cpu_a", 10, 9e6, one_core_ns=50), row("gpu_a", 10, 100)]
    (series,) = series_of(run_of("", {"benchmarks": rows}))
    assert answer(series, ALL_CORES, RESIDENT).best.speedup == 0.5


def test_the_range_covers_the_truth_under_noise_and_drift(series_with):
    for seed in range(30):
        chance = random.Random(seed)
        drift, slope = chance.uniform(0.92, 1.08), chance.uniform(0.5, 1.5)
        speedups = {n: (n / 1000) ** slope * drift * chance.lognormvariate(0, 0.05) for n in CLOSE_SIZES}
        start = answer(series_with(speedups), ALL_CORES, RESIDENT).start
        assert start.low <= min(start.size, 1000) <= max(start.size, 1000) <= start.high < 3 * start.low


@pytest.mark.parametrize(
    ("speedups", "cell"),
    [
        ({10: 2, 100: 3, 1000: 4}, "10 or less"),
        ({1: 2, 100: 3, 1000: 4}, "1"),
        ({10: 1, 100: 1, 1000: 1}, "level, up to 1k"),
        ({1: 0.5, 100: 2, 1000: 2, 10**5: 0.5, 10**6: 0.2}, "10 (4 to 25), until 10k"),
    ],
)
def test_cells(series_with, speedups, cell):
    assert summary([series_with(speedups)], [])[1].rows == [["add f32", cell]]


def test_the_ranges_of_the_published_suite_overlap_those_of_the_search():
    def starts(name):
        every_series = series_of(load(RELEASE_1 / "h100" / name))
        return {one.cpu: one.start for one in answers(every_series[0]) if one.gpu == RESIDENT}

    suite, search = starts("suite.json"), starts("search-add.json")
    assert len(suite) == 2 and all(
        s.low < search[cpu].high and search[cpu].low < s.high for cpu, s in suite.items()
    )


def test_the_table_fits_a_terminal():
    table = summary(series_of(load(RELEASE_1 / "h100" / "suite.json")), [])[1]
    text = as_plain_text([table])
    assert max(map(len, text.splitlines())) <= 120
    assert sorted(text.split()) == sorted(" ".join(itertools.chain(table.header, *table.rows)).split())


def test_the_answers_as_data(fake):
    data = fake.data(machine=True)
    found = pick(data["answers"], "resident", "all_cores")
    truth = crossing_of("cpu_tuned", "gpu_tuned")
    assert (
        found["from_n"] == pytest.approx(truth, rel=0.02) and found["low"] < truth < found["high"] < 2 * truth
    )
    assert (found["workload"], found["type"], found["estimated"]) == ("saxpy", "f32", False)
    never = pick(data["answers"], "transferred", "all_cores")
    assert [never[key] for key in ("from_n", "low", "high", "measured_to")] == [None, None, None, 2**28]
    # A call takes the CPU 106,358 ns; the first takes the GPU 659,146 and each further one 8,443.
    (calls,) = [one for one in data["calls"] if one["n"] == 2**20]
    assert (calls["to_repay_transfers"], calls["to_repay_start"]) == (7, 3071)


def test_a_search_prints_each_answer_once_and_then_advice(fake):
    output = fake.search(machine=True)[1]
    assert re.search(r"^ *1,048,576 +7 +3,071$", output, re.MULTILINE)
    starts = [verdict.split(" (")[0] for verdict in answers_in(output).values()]
    assert starts[:3] == ["from n=8,000", "from n=68,000", "from n=75,000"] and starts[3].startswith("never")
    assert output.count("68,000") == output.count("never, up to") == 1
    assert "keep the data on the GPU" in output and "Starting the GPU takes 300 ms" in output


def test_an_answer_lies_in_its_bracket_whose_ends_were_measured_leads(series_with):
    for seed in range(40):
        chance = random.Random(seed)
        speedups = {n: (n / 1000) ** 0.5 * chance.lognormvariate(0, 0.2) for n in CLOSE_SIZES}
        found = answer(series_with(speedups), ALL_CORES, RESIDENT)
        data = found.as_json()
        lost, won = data["bracket"]
        assert speedups[lost] < 1 < speedups[won] and data["low"] <= data["from_n"] <= data["high"]
        assert lost < data["from_n"] <= won and lost < found.start.rounded() <= won


def test_a_lead_from_the_first_size_names_that_size_in_the_advice(tmp_path):
    rows = [row(variant, n, ns) for n in (4096, 8192) for variant, ns in [("cpu_a", 100), ("gpu_a", 10)]]
    bullets = summary(series_of(load(write_run(tmp_path / "run.json", rows))), [])[-1]
    assert "from n=4,096 or less" in str(bullets)


def test_a_tie_in_one_call_is_not_advised_as_a_win(fake):
    curves = {"cpu_tuned": [0, 1], "gpu_tuned": [8000, 0.005], "e2e_pageable": [30000, 0.99]}
    ending = fake.search(machine=True, curves=curves)[1]
    assert "it takes 2 calls of" in " ".join(ending.split())


def test_the_calls_that_repay_are_the_fewest_that_do():
    chance = random.Random(1)
    for _ in range(200):
        costs = CallCosts(1, *(math.exp(chance.uniform(0, 7)) for _ in range(4)))
        calls = costs.calls_to_repay(50)
        if calls is None:
            assert costs.speedup(1, 50) < 1 and costs.speedup(1e9, 50) < 1
        else:
            assert costs.speedup(calls, 50) >= 1 and (calls == 1 or costs.speedup(calls - 1, 50) < 1)


def test_an_iterated_workload_is_searched_over_steps_too(fake, tmp_path, capsys):
    data = fake.data("--out", tmp_path / "found.json", iterated=True, default_sizes=[10, 2000, 2**20])
    found = pick(data["step_answers"], "resident", "all_cores")
    assert found["axes"] == {"n": 2000} and len(data["answers"]) == 4
    assert found["from_steps"] == pytest.approx(crossing_of("cpu_tuned", "gpu_tuned") / 2000, rel=0.05)
    again = call(capsys, "report", tmp_path / "found.json", "--out", tmp_path / "out", "--format=json")[1]
    assert json.loads(again) == data | {"run": "found"}


def test_a_gpu_that_never_leads_is_advised_against(fake):
    output = fake.search(curves=CURVES | {"gpu_tuned": [9000, 9], "gpu_slow": [9000, 9]})[1]
    assert "Keep saxpy on the CPU" in output
