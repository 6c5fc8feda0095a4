"""Schedulers, OpenMP's variables, and GPUs that are shared or have a coarse clock."""

import os

import pytest
from running import BENCH, STAND_IN, measure, mpirun, run

ADD = ["^add/(cpu_tuned|ranks_cpu)", "--sizes=1000"]


@pytest.mark.parametrize("env", [{"PMI_SIZE": "1"}, {"PMIX_RANK": "0", "SLURM_STEP_NUM_TASKS": "1"}])
def test_an_interactive_slurm_shell_is_no_mpi_launch(env):
    assert measure(BENCH, *ADD, env=env).variants == ["cpu_tuned"]


def test_a_flag_overrides_the_guess_of_an_mpi_launch():
    assert measure(BENCH, *ADD, "--mpi=off", env={"PMI_SIZE": "4"}).variants == ["cpu_tuned"]


def test_mpirun_and_the_flag_each_make_one_rank():
    assert measure(mpirun(1, BENCH), *ADD).variants == ["ranks_cpu"]
    env = {"ASAN_OPTIONS": "detect_leaks=0", "OMPI_MCA_ess_singleton_isolated": "1"}
    assert measure(BENCH, *ADD, "--mpi=on", env=env).variants == ["ranks_cpu"]


@pytest.mark.parametrize("env", [{"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "threads"}])
def test_binding_threads_costs_an_mpirun_rank_none_of_them(env):
    threads = measure(BENCH, *ADD).context["breakeven_threads"]
    assert measure(BENCH, *ADD, env=env).context["breakeven_threads"] == threads
    assert measure(mpirun(1, BENCH), *ADD, env=env).context["breakeven_threads"] == threads


def test_binding_threads_does_not_crowd_the_drivers_of_several_gpus():
    outcome = measure(STAND_IN, "^cpus/multi_threads", "--devices=0,1", env={"OMP_PROC_BIND": "true"})
    assert f"a later piece may run on {len(os.sched_getaffinity(0))} CPUs" in outcome.err


def test_only_threads_that_can_run_are_recorded():
    outcome = measure(BENCH, *ADD, "--threads=4", env={"OMP_THREAD_LIMIT": "1"})
    assert (outcome.context["breakeven_threads"], outcome.rows[0]["cpu_threads"]) == (1, 1)


def test_a_second_process_on_the_gpu_is_flagged():
    outcome = measure(
        STAND_IN, "^add/(cpu_simd|gpu_|e2e_pageable)", "--sizes=10", env={"STAND_IN_PAUSES": "0.4"}
    )
    assert [row.get("gpu_busy") for row in outcome.rows] == [None, 1, 1]
    assert "another process on the GPU" in outcome.rows[1]["label"]


def test_a_gpu_that_is_slow_to_wait_for_fails_only_the_rows_that_use_another_stream():
    env = {"STAND_IN_SLOW_WAIT_NS": "20000"}
    measure(STAND_IN, "^(add|scan)/(gpu|e2e)_", "--sizes=10,1000", env=env).assert_all_right()
    outcome = measure(STAND_IN, "^stray/(gpu_|e2e_pageable)", env=env)
    assert ["another stream" in row["error_message"] for row in outcome.rows] == [True, True]


def test_a_coarse_clocks_tick_is_recorded_and_times_fall_between_ticks():
    flags = ["--sizes=1000", "--benchmark_min_time=999x"]
    outcome = measure(STAND_IN, "^add/gpu_", *flags, env={"STAND_IN_TICK_NS": "1024"})
    assert outcome.context["breakeven_gpu_timer_tick_ns"] == 1024
    assert outcome.rows[0]["real_time"] % 1024 > 0


def test_an_axis_must_be_known():
    run(BENCH, "--axis=tile=8").assert_refused("no axis called 'tile'")
    run(BENCH, "--axis=tile").assert_refused("not like tile=8,16,32")
