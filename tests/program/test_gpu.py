"""What only a real GPU can show."""

import shutil
import subprocess

import pytest
from running import BENCH, OUR_WORKLOADS, PROBES, measure, require, run

pytestmark = pytest.mark.usefixtures("gpu")

ON_THE_GPU = OUR_WORKLOADS + "[gemb]|^relax/[ge]"


def test_the_gate_never_hangs():
    measure(PROBES, "^awkward/gpu_").assert_all_right()


@pytest.mark.parametrize(("variant", "least_ns"), [("gpu_default_stream", 99e3), ("gpu_joined", 29e3)])
def test_work_that_is_in_order_with_the_calls_stream_is_timed_in_full(variant, least_ns):
    (row,) = measure(PROBES, f"^awkward/{variant}").rows
    assert min(row["real_time"], row["call_ns"]) > least_ns


@pytest.mark.parametrize(
    ("workload", "cause"),
    [("stray", "another stream"), ("overrun", "past the end of 'out'"), ("spoil", "changes the input 'in'")],
)
def test_a_mistake_fails_every_kind_of_row(workload, cause):
    outcome = measure(PROBES, f"^{workload}/[gem]", "--devices=0,0")
    assert outcome.status == 1
    assert len(outcome.rows) >= 9
    for row in outcome.rows:
        assert cause in row.get("error_message", ""), row["name"]


def test_a_second_process_on_the_gpu_is_flagged():
    assert measure(PROBES, "^spin/gpu_10us").rows[0]["gpu_busy"] == 0
    command = [PROBES, "--benchmark_filter=^spin/gpu_(none|1ms)", "--benchmark_min_time=20000x"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as other:
        other.stdout.readline()  # its first row is over, and its long one begins
        (row,) = measure(PROBES, "^spin/gpu_10us").rows
        beside = measure(BENCH, "^(pi|scan)/gpu_", "--sizes=10,1e5")
        strays = measure(PROBES, "^stray/gpu_").rows
        other.kill()
    beside.assert_all_right()
    assert ["another stream" in one.get("error_message", "") for one in strays] == [True, True]
    assert (row["gpu_busy"], "another process" in row["label"]) == (1, True)


def test_a_transfer_rows_share_is_of_the_slower_direction():
    outcome = measure(BENCH, "^add/e2e_page_locked", "--sizes=2^20")
    (row,) = outcome.rows
    rate = {
        name.split("/")[1]: limit["gb_per_s"] for name, limit in outcome.context["breakeven_limits"].items()
    }
    shortest_ns = max(8 * 2**20 / rate["upload"], 4 * 2**20 / rate["download"])
    assert row["of_limit"] == pytest.approx(shortest_ns / row["real_time"])


def test_every_row_finishes_when_launches_block():
    env = {"CUDA_DEVICE_MAX_CONNECTIONS": "1", "CUDA_LAUNCH_BLOCKING": "1"}
    flags = ["--sizes=300007", "--steps=21", "--devices=0,0", "--benchmark_min_time=1x"]
    measure(BENCH, ON_THE_GPU, *flags, env=env).assert_all_right()


def test_spinning_variants_report_their_waits():
    outcome = measure(BENCH, "stencil/gpu_(.*barrier|ready_flags|work_queue)", "--sizes=1e5", "--steps=200")
    assert [row["spins"] > 0 and row["spin_ns"] > 0 for row in outcome.rows] == [True] * 4


def test_warm_data_in_l2_is_marked_and_larger_data_has_a_share_of_the_limit():
    outcome = measure(BENCH, "^pi/gpu_tuned", "--sizes=2^17,2^25")
    small, large = outcome.rows
    assert (small["in_cache"], large["in_cache"]) == (1, 0)
    assert large["of_limit"] == pytest.approx(
        large["gb_per_s"] / outcome.context["breakeven_gpu_rated_gb_per_s"]
    )


def test_a_hundred_million_points():
    outcome = measure(BENCH, "^pi_rng/gpu_", "--sizes=1e8")
    outcome.assert_all_right()
    assert all(abs(row["estimate"] - 3.141592653589793) < 6.6e-4 for row in outcome.rows)


def test_every_row_is_clean_under_compute_sanitizer():
    sanitizer = shutil.which("compute-sanitizer") or shutil.which("/usr/local/cuda/bin/compute-sanitizer")
    require(sanitizer, "compute-sanitizer")
    flags = ["--sizes=1,5003", "--steps=3", "--types=f32,f64", "--devices=0,0", "--profile"]
    outcome = run(sanitizer, "--error-exitcode=9", BENCH, f"--benchmark_filter={ON_THE_GPU}", *flags)
    assert outcome.status == 0, outcome.out[-3000:] + outcome.err
    assert "ERROR SUMMARY: 0 errors" in outcome.out
