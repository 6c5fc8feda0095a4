"""The planner against brute force, and a pipeline's answers from saved rows."""

import json
import random
from dataclasses import asdict, replace
from itertools import product

import pytest
from fake_bench import MACHINE_ROWS
from tool_support import call, row, write_run

from breakeven.pipelines import planner
from breakeven.pipelines.part import FIELD, Part
from breakeven.pipelines.planner import HOST, Option, Step, fastest, runners_up

N = 1000


def random_steps(rng):
    """Stages read any earlier arrays, change some in place, and use up to two libraries."""
    count, known, steps = rng.randint(1, 6), ["x", "y"], []
    for position in range(count):
        reads = tuple(rng.sample(known, rng.randint(0, 2)))
        writes = tuple({rng.choice([f"a{position}", f"b{position}", *known]) for _ in range(2)})
        known = sorted({*known, *writes})
        results = tuple(array for array in writes if rng.random() < 0.3 or position == count - 1)
        options = [Option(HOST, rng.randint(1, 60))] + [
            Option(
                library,
                rng.randint(1, 20),
                *({a: rng.randint(0, 20) for a in one} for one in (reads, writes)),
            )
            for library in rng.sample(["cupy", "torch"], rng.randint(0, 2))
        ]
        steps.append(
            Step(Part("p", count, f"s{position}", position, "", False, reads, writes, results), options)
        )
    return steps


def cost_of(steps, options):
    """Follows each value from the stage that writes it to all that read it."""
    ns = sum(option.ns for option in options)
    for array in {array for step in steps for array in step.part.reads + step.part.writes}:
        places, download = {HOST}, 0
        for step, option in zip(steps, options, strict=True):
            if array in step.part.reads and option.place not in places:
                ns += download * (HOST not in places) + option.uploads.get(array, 0)
                places |= {HOST, option.place}
            if array in step.part.writes:
                places, download = {option.place}, option.downloads.get(array, 0)
            if array in step.part.results:
                ns += download
                places.add(HOST)
    return ns


def test_no_placement_beats_the_planners():
    for seed in range(300):
        steps = random_steps(random.Random(seed))
        every = [(cost_of(steps, options), options) for options in product(*(step.options for step in steps))]
        least = min(ns for ns, _ in every)
        schedule, losses = fastest(steps)
        words = {"".join("cg"[one.place != HOST] for one in options) for ns, options in every if ns == least}
        assert schedule.ns == least and schedule.word in words, seed
        for i, step in enumerate(steps):
            for option in step.options:
                there = min(ns for ns, options in every if options[i] is option)
                assert losses[step.part.stage, option.place] == there - least, seed
        times = sorted(ns for ns, _ in every)
        rivals = [one.ns for one in runners_up(steps, 3)]
        assert rivals == sorted(set(rivals)) and set(rivals) <= set(times), seed
        if times.count(least) == 1:
            assert rivals[:1] == times[1:2], seed


def chain_part(position, count, **more):
    arrays = {"reads": (f"a{position}",), "writes": (f"a{position + 1}",)}
    results = arrays["writes"] if position == count - 1 else ()
    return Part("chain", count, f"s{position}", position, results=results, **arrays, **more)


def test_the_work_is_linear_in_the_stages(monkeypatch):
    moves, move = [], planner._move
    monkeypatch.setattr(planner, "_move", lambda *arguments: moves.append(1) or move(*arguments))
    parts = [chain_part(i, 2000) for i in range(2000)]
    steps = [Step(p, [Option(HOST, 3), Option("gpu", 2, {p.reads[0]: 50}, {p.writes[0]: 50})]) for p in parts]
    schedule, _ = fastest(steps)
    assert schedule.word == "g" * 2000 and schedule.ns == 4100 and len(moves) <= 4 * 2000


def stage_rows(position, count, cpu_us, gpu_us=None, n=N, error=None, **more):
    """A megabyte goes in and out, which takes 100 µs each way."""
    part = asdict(chain_part(position, count, library="gpu" if gpu_us else "", **more))
    shared = {"workload": f"chain_s{position}", FIELD: part, "verified": 1}
    shared |= {"bytes": 2e6, "upload_bytes": 1e6, "download_bytes": 1e6}
    rows = [row("cpu_stage", n, 1e3 * cpu_us, **shared)]
    if gpu_us:
        fault = {"error_occurred": True, "error_message": error} if error else {}
        rows.append(row("gpu_stage", n, 1, call_ns=1e3 * gpu_us, **shared, **fault))
        rows.append(row("e2e_pageable", n, 3e5, upload_ns=1e5, download_ns=1e5, **shared))
    return rows


def chain_row(word, us, **more):
    more |= {"workload": "chain", FIELD: {"pipeline": "chain", "stages": len(word)}}
    if "g" not in word:
        return row("cpu_chain", N, 1e3 * us, **more)
    return row("e2e_chain", N, 1e3 * us, tuning={"placement": word}, **more)


def limit_rows():
    names = ((*name.split("/"), counters) for name, counters in MACHINE_ROWS.items())
    return [
        row(variant, 1, 1, workload=workload) | more | {"kind": "machine"}
        for workload, variant, more in names
    ]


@pytest.fixture
def report(capsys, tmp_path, monkeypatch):
    """The printed answers, without the files, which take long to draw."""
    monkeypatch.setattr("breakeven.report.command.write_report", lambda *_: None)

    def run(rows, *flags, form="json", **settings):
        path = write_run(tmp_path / "run.json", rows, **settings)
        status, out, err = call(capsys, "report", path, f"--out={tmp_path}", f"--format={form}", *flags)
        assert status == 0, err
        return json.loads(out) if form == "json" else out

    return run


def three(last=(40, 30), **more):
    return (
        stage_rows(0, 3, 150, 10)
        + stage_rows(1, 3, 150, 10, **more)
        + stage_rows(2, 3, *last, cpu_only=len(last) == 1)
    )


def test_two_stages_repay_the_transfers_that_neither_would_alone(report):
    found = report([*three(last=[40]), chain_row("ggc", 270)])
    (one,) = found["placements"]
    assert (one["on_gpu"], one["port_next"], one["best_case"]) == (["s0", "s1"], [], False)
    assert (one["predicted_ns"], one["all_cpu_ns"], one["measured_ns"]) == (260e3, 340e3, 270e3)
    assert found["answers"] == []


def test_a_placement_is_printed_once(report):
    assert report([*three(last=[40]), chain_row("ggc", 270)], form="text").count("270 µs") == 1


def test_a_rival_that_is_faster_when_run_whole_is_chosen(report):
    def chosen(*chains):
        (one,) = report([*three(), *chains])["placements"]
        return len(one["on_gpu"]), one["predicted_ns"], one["measured_ns"]

    assert chosen(chain_row("ggg", 300), chain_row("ggc", 280)) == (2, 260e3, 280e3)
    assert chosen(chain_row("ggg", 300), chain_row("ggc", 310)) == (3, 250e3, 300e3)
    assert chosen(chain_row("ggg", 300), chain_row("ggc", 1, error_occurred=True)) == (3, 250e3, 300e3)


@pytest.mark.parametrize("cpu_us", [200, 215])  # as the favourite, and as a rival
def test_a_cpu_that_is_slower_than_predicted_shows_its_measured_time(report, cpu_us):
    (one,) = report([*stage_rows(0, 1, cpu_us, 10), chain_row("c", 260), chain_row("g", 220)])["placements"]
    assert (one["on_gpu"], one["predicted_ns"], one["all_cpu_ns"]) == (["s0"], 210e3, 260e3)


def test_a_stage_takes_as_long_to_queue_as_it_did_between_its_copies(report):
    rows = stage_rows(0, 1, 900, 10)
    rows[-1]["kernel_ns"] = 16e3
    assert report(rows)["placements"][0]["predicted_ns"] == 216e3


@pytest.mark.parametrize(("extra_us", "predicted_us"), [((7, 3), 300), ((-5, 900), 390)])
def test_the_cpu_stages_beside_a_copy_have_cold_caches(report, extra_us, predicted_us):
    rows = (
        stage_rows(0, 3, 40, cpu_only=True) + stage_rows(1, 3, 900, 10) + stage_rows(2, 3, 40, cpu_only=True)
    )
    for entry, us in zip((rows[0], rows[-1]), extra_us, strict=True):
        entry["new_input_ns"] = 1e3 * (40 + us)
    (one,) = report(rows)["placements"]
    assert (one["on_gpu"], one["predicted_ns"], one["all_cpu_ns"]) == (["s1"], 1e3 * predicted_us, 980e3)


@pytest.mark.parametrize(
    ("threads", "gpu_us", "on_gpu", "predicted_us", "all_cpu_us"),
    [(16, None, [], 500, 500), (4, None, [], 260, 260), (16, 10, ["s1"], 230, 500)],
)
def test_the_cpu_stages_share_one_number_of_threads(
    report, threads, gpu_us, on_gpu, predicted_us, all_cpu_us
):
    """The light stages take 10 µs on one thread, and 160 µs on all sixteen."""
    light = [stage_rows(position, 3, 10, cpu_only=True)[0] for position in (0, 2)]
    heavy = stage_rows(1, 3, 180, gpu_us, cpu_only=not gpu_us)
    heavy[0] |= {"cpu_threads": threads, "one_core_ns": 600e3}
    rows = heavy + [one | {"cpu_threads": 1, "all_threads_ns": 160e3} for one in light]
    (one,) = report(rows, threads=16)["placements"]
    assert one["on_gpu"] == on_gpu
    assert [one["predicted_ns"], one["all_cpu_ns"]] == pytest.approx([1e3 * predicted_us, 1e3 * all_cpu_us])


def test_code_that_failed_at_any_size_is_not_placed(report):
    found = report(three() + stage_rows(1, 3, 150, 10, n=10, error="wrong result"))
    assert found["placements"][0]["on_gpu"] == []
    assert any("The GPU code of s1 failed" in warning for warning in found["warnings"])


def test_a_size_with_no_right_answer_is_not_held_against_the_gpu(report):
    failed = [one | {"error_occurred": True} for one in stage_rows(1, 3, 150, 10, n=10)]
    assert report(three() + failed)["placements"][0]["on_gpu"] == ["s0", "s1", "s2"]


def test_a_placement_that_failed_whole_gives_way_to_the_cpu(report):
    rows = [*three(), chain_row("ggg", 1, error_occurred=True), chain_row("ccc", 350)]
    (one,) = report(rows)["placements"]
    assert (one["on_gpu"], one["predicted_ns"], one["measured_ns"]) == ([], 340e3, 350e3)


def test_an_unported_stage_gets_its_best_case_and_is_ranked(report):
    times = [(5,), (500, 10), (60,), (500, 10), (100,)]
    rows = [one for i, each in enumerate(times) for one in stage_rows(i, 5, *each)]
    rows += [*limit_rows(), chain_row("cgcgc", 600)]
    (one,) = report(rows)["placements"]
    assert one["on_gpu"] == ["s1", "s2", "s3", "s4"] and one["best_case"] and one["measured_ns"] is None
    assert one["today"] == {"on_gpu": ["s1", "s3"], "predicted_ns": 577e3, "measured_ns": 600e3}
    # No kernel pays the 4 µs of a wait. A perfect one takes 4 µs, and 2 to move its bytes.
    assert dict(one["port_next"]) == pytest.approx({"s2": 254e3, "s4": 94e3, "s0": 0})
    assert [name for name, _ in one["port_next"]] == ["s2", "s4", "s0"]
    text = report(rows, form="text")
    assert "s1, s2*, s3, s4*" in text and "s2 (254 µs) and s4 (94.0 µs)" in text and "No verdict" not in text


def test_each_card_has_its_own_best_case_and_price(report):
    flags = "--gpu=t4,h100", "--cost=cpu=1,t4=1,h100=50"
    t4, h100 = report(three(last=[40]), *flags)["placements"]
    assert (t4["gpu"], t4["cheaper_from_n"], h100["gpu"], h100["cheaper_from_n"]) == ("t4", N, "h100", None)
    assert t4["on_gpu"] == h100["on_gpu"] == ["s0", "s1"] and t4["predicted_ns"] > h100["predicted_ns"] > 40e3
    assert t4["best_case"] and t4["measured_ns"] is None
    text = report(three(last=[40]), *flags, form="text")
    assert "chain f32 on t4 (best case)" in text and "cost 0.0944 on the CPU's machine" in text
    assert "could be cheaper" in text and "rule the GPU out" not in text


def test_a_sheet_without_a_bus_says_that_its_transfers_are_free(report, tmp_path):
    (tmp_path / "tiny.json").write_text('{"name": "tiny", "gb_per_s": 300, "f32_tflops": 15}')
    text = " ".join(report(three(), f"--gpu={tmp_path}/tiny.json", form="text").split())
    assert "counts the transfers as free" in text and "no best case with transfers" not in text


def test_a_pipeline_that_lacks_a_stage_gets_no_answer(report):
    assert report(stage_rows(0, 3, 9, 1) + stage_rows(2, 3, 9, 1))["placements"] == []
    assert "every stage of a pipeline" in report(stage_rows(0, 3, 9, 1), form="text")


@pytest.mark.parametrize("change", [{"stages": "3"}, {"position": 3}, {"reads": [1]}])
def test_a_damaged_part_is_refused(capsys, tmp_path, change):
    (entry,) = stage_rows(0, 3, 9)
    path = write_run(tmp_path / "run.json", [entry | {FIELD: entry[FIELD] | change}])
    status, _, err = call(capsys, "report", path, f"--out={tmp_path}")
    assert status == 2 and "does not describe a part of a pipeline" in err


def test_the_report_has_the_table_and_the_timeline(capsys, tmp_path):
    rows = three()
    for entry in rows[:3]:
        entry[FIELD] = asdict(replace(chain_part(0, 3, library="gpu"), stage="<b>$x$"))
    assert call(capsys, "report", write_run(tmp_path / "run.json", rows), f"--out={tmp_path}/out")[0] == 0
    page = (tmp_path / "out/index.html").read_text()
    assert "&lt;b&gt;$x$, s1, s2" in page and "the stages and transfers in time" in page
    assert (tmp_path / "out/timeline-1.png").read_bytes().startswith(b"\x89PNG")
