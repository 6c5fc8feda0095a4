"""Under mpirun."""

import numpy as np
import pytest
from running import BENCH, OUR_WORKLOADS, QUICK, STAND_IN, measure, mpirun, run


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_only_ranks_rows_run_and_all_are_right(with_gpu, ranks):
    flags = ["--sizes=1,2,1003", "--steps=0,130", "--types=all"]
    outcome = measure(mpirun(ranks, with_gpu), OUR_WORKLOADS + "|^limit", *flags)
    outcome.assert_all_right()
    assert set(outcome.variants) == {"ranks_cpu", "ranks_gpu"}
    assert {row["name"].split("/")[0] for row in outcome.rows} == {"add", "pi", "pi_rng", "scan", "stencil"}
    assert outcome.context["breakeven_ranks"] == ranks


@pytest.mark.parametrize("workload", ["add", "pi", "pi_rng", "scan", "stencil"])
def test_the_saved_result_has_the_same_bits_as_one_process_gives(workload, tmp_path):
    flags = ["--sizes=4000003" if workload == "scan" else "--sizes=1003", "--steps=300"]
    measure(BENCH, f"^{workload}/cpu_scalar", *flags, f"--output={tmp_path}/one.npy")
    measure(mpirun(3, BENCH), f"^{workload}/ranks_cpu", *flags, f"--output={tmp_path}/three.npy")
    assert (tmp_path / "one.npy").read_bytes() == (tmp_path / "three.npy").read_bytes()


def test_ranks_read_and_judge_their_own_slices(tmp_path):
    np.save(tmp_path / "in.npy", np.full(1_000_001, 0.1))
    outcome = measure(mpirun(3, BENCH), "^scan/ranks_cpu", f"--input={tmp_path}/in.npy")
    outcome.assert_all_right()
    assert 0 < outcome.rows[0]["max_error"] < 1e-9


def test_ranks_agree_on_the_samples_of_a_time_budget():
    flags = ["--sizes=1e5", "--steps=20", "--benchmark_min_time=0.02", "--max_row_seconds=60"]
    outcome = measure(mpirun(2, BENCH), "^(scan|stencil)/ranks_cpu", *flags, "--sizes=1e5,2^60")
    outcome.assert_all_right()
    assert len(outcome.rows) == 2


@pytest.mark.parametrize("threads", [(3, 3), (1, 3), (4, 2)], ids=str)
def test_ranks_stay_in_step_with_other_threads_or_no_slice(threads):
    flags = ["--benchmark_filter=^(add|scan|stencil)/ranks_cpu", "--sizes=1,1003", "--steps=5", *QUICK]
    first, second = (
        [*mpirun(1, BENCH), "--benchmark_format=json", *flags, f"--threads={n}"] for n in threads
    )
    # After the colon come the second rank's own options, from the environment on, and its command.
    outcome = run(*first, ":", *second[second.index("-x") :], env={"OMP_WAIT_POLICY": "passive"})
    outcome.assert_all_right()
    assert len(outcome.rows) == 6


@pytest.mark.parametrize(
    ("row", "message"), [("^later/ranks_cpu", "a later piece failed"), ("^wrong/ranks_gpu", "index 617")]
)
def test_a_failing_rank_ends_the_job_with_a_message(row, message):
    outcome = measure(mpirun(2, STAND_IN), row)
    assert outcome.status == 1
    assert "rank 1: " in outcome.err
    assert message in outcome.err


def test_a_bad_flag_is_reported_once():
    outcome = measure(mpirun(2, BENCH), "add", "--sizes=0")
    assert outcome.status == 2
    assert outcome.err.count("too small") == 1
