"""Python's pipelines. The GPU is the stand-in, with a library whose arrays the host's code cannot use."""

import json
import time
from dataclasses import dataclass

import numpy as np
import pytest
from measuring import floats, has_gpu

import breakeven
from breakeven import Stage, cli
from breakeven.functions.harness import Method
from breakeven.functions.stages import family_of
from breakeven.program import Settings


class Boxed:
    def __init__(self, array):
        self.array = array


@dataclass(eq=False)
class Boxes:
    uploads: int = 0

    def upload(self, array):
        self.uploads += array.dtype != np.uint8
        return Boxed(array.copy())

    def download(self, boxed):
        return boxed.array.copy()

    def __call__(self, function):
        def on_device(*boxes):
            result = function(*(one.array for one in boxes))
            if result is None:
                return None
            return tuple(map(Boxed, result)) if isinstance(result, tuple) else Boxed(result)

        return breakeven.device(on_device, upload=self.upload, download=self.download)


def slowed(function):
    return lambda *arguments: time.sleep(0.005) or function(*arguments)


def plan_of(stages, make=floats, sizes=(100,), **more):
    return breakeven.pipeline(
        name="mine", make=make, stages=stages, sizes=sizes, min_time=0.002, threads=1, **more
    )


def split(x):
    return x + 1, x * 2


def test_the_best_placement_is_run_whole_and_a_wrong_stage_stays_behind(stand_in):
    boxes = Boxes()
    plan = plan_of(
        {
            "split": Stage(slowed(split), boxes(split)),
            "add": Stage(slowed(np.add), boxes(np.add)),
            "wrong": Stage(slowed(np.sort), boxes(np.copy)),
            "slow": Stage(np.sqrt, boxes(slowed(np.sqrt))),
            "fixed": Stage(np.cumsum, gpu=False),
        }
    )
    (one,) = plan.placements
    assert (one["n"], one["on_gpu"], one["port_next"]) == (100, ["split", "add"], [])
    (whole,) = (row for row in plan.rows if row["workload"] == "mine")
    assert (whole["placement"], whole["verified"], whole["real_time"]) == ("ggccc", 1, one["measured_ns"])
    assert {name.split("/")[0] for name in plan.failures} == {"mine_wrong"} and not plan.ok
    assert "The GPU code of wrong failed" in repr(plan)


def test_every_placement_gives_the_answer_of_the_cpu(stand_in):
    first, second = Boxes(), Boxes()

    def scale(x, table):
        x *= table[0]

    stages = {
        "scale": Stage(scale, first(scale), in_place=0),
        "split": Stage(breakeven.setup(lambda x: split), first(split)),
        "add": Stage(np.add, second(np.add)),
        "reverse": Stage(lambda x: x[::-1], second(np.flip)),
    }

    def make(n, rng):
        return rng.random(n), breakeven.resident(rng.random(3))

    words = [f"{bits:04b}".translate(str.maketrans("01", "cg")) for bits in range(1, 16)]
    with family_of("mine", make, stages, [50], Method(7, 0.001, 1)) as family:
        run = family.measure(Settings([50], filter="^mine/", axes={"placement": words}, limits=False))
        assert [row.error or row.counters["verified"] for row in run.rows.values()] == [1] * 16
        arguments = np.ones(50), np.ones(3)
        chain = family.chain_of("gggg").timed(None, arguments)
        first.uploads = second.uploads = 0
        np.testing.assert_array_equal(chain(*arguments), np.full(50, 4))
    assert (first.uploads, second.uploads) == (1, 2)


def test_the_check_of_the_planner_shows_a_choice_that_is_slow_when_it_is_run(stand_in, monkeypatch):
    import check_pipelines  # a script, which an installed package lacks

    boxes, delays = Boxes(), []
    stages = {
        "root": Stage(slowed(np.sqrt), boxes(lambda x: time.sleep(sum(delays)) or np.sqrt(x))),
        "sort": Stage(np.sort, boxes(slowed(np.sort))),
    }
    times_of = check_pipelines.times_of
    monkeypatch.setattr(check_pipelines, "times_of", lambda *given: delays.append(0.03) or times_of(*given))
    with family_of("mine", floats, stages, [50], Method(7, 0.001, 1)) as family:
        _, (found,) = check_pipelines.check(family, [50])
    assert (found.chosen.schedule.word, set(found.times)) == ("gc", {"cc", "cg", "gc", "gg"})
    assert found.loss > 1


def test_a_stage_is_timed_on_the_data_that_reaches_it():
    seen = []
    stages = {"keep": Stage(lambda x: x[x > 0.9]), "look": Stage(lambda x: seen.append(x.min()) or x + 1)}
    plan = plan_of(stages, sizes=[1000], gpu="h100")
    look = next(row for row in plan.rows if row["workload"] == "mine_look")
    assert plan.ok and min(seen) > 0.89 and 0 < look["upload_bytes"] < 1000


def test_a_best_case_is_marked_saved_and_reported(tmp_path, capsys):
    stages = {
        "ported": Stage(slowed(np.sqrt), breakeven.cupy(np.sqrt)),
        "light": Stage(np.abs),
        "heavy": Stage(slowed(np.fft.rfft)),
        "fixed": Stage(np.abs, gpu=False),
    }
    plan = plan_of(stages, gpu=["t4", "h100"], cost={"cpu": 1, "gpu": 2})
    assert [one["gpu"] for one in plan.placements] == ["t4", "h100"]
    for one in plan.placements:
        assert {"ported", "heavy"} <= set(one["on_gpu"]) and "fixed" not in one["on_gpu"]
        assert (
            one["measured_ns"] is None
            and one["predicted_ns"] < one["all_cpu_ns"]
            and one["cheaper_from_n"] == 100
        )
        assert [name for name, _ in one["port_next"]] == ["heavy", "light"]
    assert "mine f32 on h100 (best case)" in repr(plan) and "<img" in plan._repr_html_()
    assert "heavy" in [text.get_text() for text in plan.plot().axes[0].texts]
    assert "on h100" in plan.plot(gpu="H100").axes[0].get_title("left")
    plan.save(tmp_path / "plan.json")
    assert cli.main(["report", str(tmp_path / "plan.json"), f"--out={tmp_path}/out", "--format=json"]) == 0
    assert json.loads(capsys.readouterr().out)["placements"] == json.loads(json.dumps(plan.placements))


def test_a_chain_that_stays_on_the_cpu_is_measured_whole_for_each_setting():
    stages = {"sort": Stage(np.sort, gpu=False)}
    plan = plan_of(stages, lambda n, rng, width: rng.random((n, width)), axes={"width": [2, 3]}, gpu="h100")
    assert [one["axes"] for one in plan.placements] == [{"width": 2}, {"width": 3}]
    assert all(one["measured_ns"] > 0 and one["predicted_ns"] == one["all_cpu_ns"] for one in plan.placements)


def test_a_size_at_which_a_stage_raises_has_no_placement():
    plan = plan_of({"cut": Stage(lambda x: x + x[10]), "sort": Stage(np.sort)}, sizes=[5, 100], gpu="h100")
    assert [one["n"] for one in plan.placements] == [100] and not plan.ok
    assert "an earlier stage raised IndexError" in repr(plan)


@pytest.mark.parametrize(
    ("stages", "error", "words"),
    [
        ({}, TypeError, "at least one"),
        ({"a b": Stage(np.sort)}, ValueError, "only letters"),
        ({"a": np.sort}, TypeError, "'a': it is a .*, not a Stage"),
        ({"a": Stage(np.sort, np.sort)}, TypeError, "'a': gpu must be"),
        ({"a": Stage(None)}, TypeError, "'a': .* not a function"),
        ({"a": Stage(lambda x: None)}, ValueError, "'a': the reference returns nothing"),
        ({"a": Stage(split), "b": Stage(lambda x: x)}, RuntimeError, "'b': at every size, .*TypeError"),
    ],
)
def test_what_cannot_work_is_refused(stages, error, words):
    with pytest.raises(error, match=words):
        plan_of(stages, gpu="h100")


def test_gpu_code_runs_or_asks_for_a_card():
    stages = {"root": Stage(slowed(np.sqrt), breakeven.cupy(np.sqrt)), "sort": Stage(slowed(np.sort))}
    if not has_gpu():
        with pytest.raises(RuntimeError, match='pass gpu="h100"'):
            plan_of(stages)
        return
    pytest.importorskip("cupy")
    (one,) = plan_of(stages).placements
    assert one["on_gpu"] == ["root", "sort"] and one["measured_ns"] is None
    assert one["today"]["on_gpu"] == ["root"] and one["today"]["measured_ns"] > 0
