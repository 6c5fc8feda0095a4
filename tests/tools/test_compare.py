"""Comparing two saved runs."""

import json
import random
import re
from pathlib import Path

import pytest
from fake_bench import entry, failure
from tool_support import RELEASE_1, ROOT, SCRIPTS, call, missing, name_of, row, start, write_run

from breakeven.comparing.saved import judge_rows
from breakeven.comparing.variants import judge_variants
from breakeven.keys import Kind
from breakeven.rows import Row, time_of
from breakeven.runs import load, run_of

VARIANTS = [f"{kind}_{way}" for kind in ("cpu", "gpu") for way in ("plain", "library", "tuned")]
NAMES = [name_of(variant, 2**power) for variant in VARIANTS for power in range(10, 20)]
ROW = NAMES[-1]
SHORT = ROW.removesuffix("/manual_time")
REPEATS = [RELEASE_1 / f"h100/suite-{run}.json" for run in (1, 2)]


@pytest.fixture
def compare_py():
    path = Path("/usr/share/benchmark/compare.py")
    return path if path.exists() else missing("compare.py")


def noisy_run(seed, slowed=None, repetitions=1):
    """Every row is quiet within the run. From run to run, GPU rows move by 0.3% and CPU rows by 5%."""
    rng = random.Random(seed)
    entries = []
    for name in NAMES:
        ns = 1e4 * (slowed or {}).get(name, 1) * rng.lognormvariate(0, 0.003 if "gpu_" in name else 0.05)
        entries += [entry(name, ns * rng.gauss(1, 0.002), i, noise=0.005) for i in range(repetitions)]
    return entries


@pytest.fixture
def compare(tmp_path, capsys):
    def compare(old, new, *flags, **new_settings):
        paths = write_run(tmp_path / "old.json", old), write_run(tmp_path / "new.json", new, **new_settings)
        return call(capsys, "compare", *paths, *flags)[:2]

    return compare


def verdict_of(output, name=SHORT):
    return re.search(rf"^{re.escape(name)} .*%  (.*)$", output, re.MULTILINE)[1]


@pytest.mark.parametrize("repetitions", [1, 9])
def test_the_same_build_passes_and_a_planted_slow_down_fails(compare, repetitions):
    old = noisy_run(1, repetitions=repetitions)
    status, output = compare(old, noisy_run(2, repetitions=repetitions), "--fail-above=5%")
    assert status == 0 and verdict_of(output) == "same" and "0 slower, 0 faster" in output
    status, output = compare(old, noisy_run(2, {ROW: 1.1}, repetitions), "--fail-above=5%")
    assert status == 1 and verdict_of(output) == "slower" and "1 slower" in output


def test_the_table_of_compare_py_comes_on_request(compare, compare_py):
    runs = noisy_run(1, repetitions=9)[-18:], noisy_run(2, repetitions=9)[-18:]
    assert "OVERALL_GEOMEAN" not in compare(*runs)[1]
    output = compare(*runs, f"--compare_py={compare_py}")[1]
    assert "OVERALL_GEOMEAN" in output and "U Test, Repetitions: 9 vs 9" in output


@pytest.mark.parametrize("flags", [[], ["--fail-above=15%"]])
def test_a_slow_down_within_the_limit_passes(compare, flags):
    status, output = compare(noisy_run(1), noisy_run(2, {ROW: 1.1}), *flags)
    assert status == 0 and verdict_of(output) == "slower"


def test_a_run_that_was_cut_short_does_not_pass_the_gate(compare):
    status, output = compare(noisy_run(1), noisy_run(1)[:-5], "--fail-above=5%", interrupted=True)
    assert status == 1 and "Failed: a run was stopped early" in output


@pytest.mark.parametrize(("new_ns", "status"), [(3900, 0), (3990, 1)])
def test_a_short_gpu_row_may_move_by_a_launchs_scatter(compare, new_ns, status):
    old, new = ([entry(ROW, ns, noise=0.005)] for ns in (3620, new_ns))
    assert compare(old, new, "--fail-above=5%")[0] == status


def test_a_slow_down_of_every_row_is_not_taken_for_noise(compare):
    status, output = compare(noisy_run(1), noisy_run(2, dict.fromkeys(NAMES, 1.1)), "--fail-above=5%")
    assert status == 1 and verdict_of(output) == "slower"


def test_a_slow_down_that_grows_with_size_is_not_taken_for_scatter(compare):
    slowed = {name: 1.1 + 0.02 * index for index, name in enumerate(reversed(NAMES[-10:]))}
    status, output = compare(noisy_run(1)[-20:], noisy_run(2, slowed)[-20:], "--fail-above=5%")
    assert status == 1 and "10 slower" in output


def test_each_verdict(compare):
    rows = {  # the new time, the counters, and the verdict
        "BM_quiet": (50, {"noise": 0.01}, "faster"),
        "BM_noisy": (120, {"noise": 0.3}, "too noisy to tell"),
        "BM_sampled_once": (115, {}, "too noisy to tell"),
        "BM_tenfold": (1000, {}, "slower"),
    }
    old = [entry(name, 100, **counters) for name, (_, counters, _) in rows.items()]
    new = [entry(name, ns / 1000, time_unit="us", **counters) for name, (ns, counters, _) in rows.items()]
    status, output = compare(old, new, "--fail-above=5%")
    assert status == 1
    assert [verdict_of(output, name) for name in rows] == [verdict for _, _, verdict in rows.values()]


def test_a_row_of_the_machine_never_fails_the_gate(compare):
    name = name_of("context", 1, "setup")
    assert compare([entry(name, 1e8)], [entry(name, 1e9)], "--fail-above=5%")[0] == 0


@pytest.mark.parametrize("age", ["old", "new"])
def test_a_failed_row_is_no_speed_up(compare, compare_py, age):
    runs = {"old": noisy_run(1), "new": noisy_run(1)}
    runs[age][-1] = failure(ROW)
    status, output = compare(*runs.values(), f"--compare_py={compare_py}")
    assert status == 1 and f"{age}: {ROW} failed: wrong at index 3" in output
    assert "0 faster" in output and "-1.0000" not in output


def test_no_pair_is_no_success(compare):
    status, output = compare([entry("BM_a", 1)], [entry("BM_b", 1)])
    assert status == 2 and "no row is in both runs" in output


def test_unpaired_rows_are_listed_and_kept_out_of_the_mean(compare, compare_py):
    left_out = [{"reason": "too little memory", "rows": ["BM_old"]}]
    old, new = [entry(ROW, 100), entry("BM_old", 1)], [entry(ROW, 100), entry("BM_new", 1e9)]
    status, output = compare(old, new, f"--compare_py={compare_py}", left_out=left_out)
    assert status == 0 and re.search(r"OVERALL_GEOMEAN +[+-]0\.0000", output)
    assert re.search(r"old run\s+BM_old .*too little memory.\s+Only in the new run\s+BM_new", output)


def test_different_machines_and_settings_are_warned_of(compare):
    _, output = compare(noisy_run(1), noisy_run(1), gpu="Other", input="mine.npy", cache="cold", commit="def")
    for difference in ("GPU: Fake GPU against Other", "generated against mine.npy", "warm against cold"):
        assert difference in output
    assert "commit" not in output


def test_markdown(compare):
    odd = [entry("BM_<b>|*x*", 5)]
    status, output = compare(
        noisy_run(1) + odd, noisy_run(2, {ROW: 2}) + odd, "--markdown", "--fail-above=5%"
    )
    shown, folded = output.split("<details>")
    assert status == 1 and re.search(rf"^\| {SHORT} \|.*\| slower \|$", shown, re.MULTILINE)
    assert r"| BM\_\<b\>\|\*x\* |" in folded and "GEOMEAN" not in output


def test_aggregates_alone_pair_with_repetitions(compare):
    def statistic(name, ns):
        return entry(f"{ROW}_{name}", ns, run_name=ROW, run_type="aggregate", aggregate_name=name)

    new = [statistic("mean", 500), statistic("median", 110), statistic("stddev", 0.3), statistic("cv", 0.003)]
    status, output = compare([entry(ROW, 100 + i / 100, i) for i in range(9)], new, "--fail-above=5%")
    assert status == 1 and "+10.0%" in output


def test_the_script_and_its_flags(tmp_path, compare_py):
    run = tmp_path / "plain.json"
    run.write_text(json.dumps({"context": {"host_name": "a"}, "benchmarks": [entry("BM_a", 1)]}))
    (tmp_path / "broken.py").write_text("import no_such_module")
    assert start(SCRIPTS / "compare", run, run, f"--compare_py={compare_py}").returncode == 0
    for flag, cause in [
        ("--compare_py=absent.py", "not a file"),
        ("--compare_py=broken.py", "no_such_module"),
        ("--fail-above=0.05", "such as 5%"),
    ]:
        result = start(SCRIPTS / "compare", run, run, flag, cwd=tmp_path)
        assert result.returncode == 2 and cause in result.stderr


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("repeat", sorted(ROOT.glob("results/*/checks/repeat.json")))
def test_the_published_repeat_raises_no_false_alarm(capsys, repeat, order):
    paths = [repeat.parents[1] / "suite.json", repeat]
    assert call(capsys, "compare", *paths[::order], "--fail-above=5%", "--allow-missing")[0] == 0


@pytest.mark.parametrize(("sizes", "more_ns"), [([1000], 20_000), ([10, 1000, 10_000], 2000)])
def test_a_longer_wait_fails_the_gate_though_the_kernel_is_no_slower(compare, sizes, more_ns):
    old, new = (json.loads(path.read_text())["benchmarks"] for path in REPEATS)
    for one in new:
        one["call_ns"] += more_ns if one["name"] in [name_of("gpu_tuned", n) for n in sizes] else 0
    status, output = compare(old, new, "--fail-above=5%")
    assert status == 1 and verdict_of(output, "add/gpu_tuned/f32/n:1000 (call_ns)") == "slower"


def test_a_longer_wait_is_seen_in_aggregates_and_beside_a_faster_kernel(compare):
    def statistic(name, ns, call_ns):
        return entry(f"{ROW}_{name}", ns, run_name=ROW, aggregate_name=name, call_ns=call_ns)

    old = [entry(ROW, 5000 + i, i, call_ns=12_000 + i) for i in range(9)]
    new = [statistic("mean", 4000, 15_000), statistic("stddev", 5, 9)]
    status, output = compare(old, new, "--fail-above=5%")
    assert status == 1 and "+25.0%" in output and "1 slower, 0 faster" in output


@pytest.mark.parametrize(
    "factors",
    [
        [1.2, 1.35, 1.5, 1.6, 1.75, 1.9],
        [1.07 + i / 100 for i in range(12)],
        [1] * 5 + [1.1 + i / 50 for i in range(15)],
        [0.4, 0.5, 0.6, 0.7, 0.8, 1.2, 1.4, 1.6, 1.8, 1.9],
    ],
    ids=["large", "small", "most rows", "beside gains"],
)
def test_regressions_of_uneven_size_do_not_excuse_each_other(compare, factors):
    def run(scales):
        return [entry(f"BM_{k}", (800 + i) * scale, i) for k, scale in enumerate(scales) for i in range(9)]

    assert compare(run([1] * len(factors)), run(factors), "--fail-above=5%")[0] == 1


def test_a_variant_whose_rows_are_all_slower_is_not_excused_by_their_disagreement(compare):
    old, new = (
        [entry(name_of("cpu_a", n), 100 * scale, noise=0.06) for n, scale in enumerate(scales, start=1)]
        for scales in ([1] * 3, [1.13, 1.3, 1.5])
    )
    assert verdict_of(compare(old, new)[1], "add/cpu_a/f32") == "slower"


def test_two_real_runs_of_one_build_pass_until_a_slow_down_is_planted(tmp_path, capsys):
    old, new = REPEATS
    assert call(capsys, "compare", new, old, "--fail-above=5%")[0] == 0
    assert call(capsys, "compare", old, new, "--fail-above=5%")[0] == 0
    slowed = json.loads(new.read_text())
    (one,) = (one for one in slowed["benchmarks"] if one["name"].startswith(f"scan/gpu_tuned/f32/n:{2**28}/"))
    one["real_time"] *= 1.1
    (tmp_path / "slowed.json").write_text(json.dumps(slowed))
    assert call(capsys, "compare", old, tmp_path / "slowed.json", "--fail-above=5%")[0] == 1


@pytest.mark.parametrize("paths", [REPEATS, REPEATS[::-1]])
def test_a_fifth_more_on_any_host_variant_of_the_real_runs_is_found(paths):
    old, new = (load(path).rows for path in paths)
    on_host = {name: one for name, one in new.items() if one.kind in (Kind.CPU, Kind.TRANSFER)}
    variants = {one.family for one in on_host.values()}
    assert len(variants) == 33
    for planted in [None, *variants]:
        pairs = []
        for name, one in on_host.items():
            ns = time_of(one.entries[0]) * (1.2 if one.family == planted else 1)
            pairs.append((old[name], Row(name, [one.entries[0] | {"real_time": ns}])))
        slower = [one.name for one in judge_variants(judge_rows(pairs)) if one.verdict == "slower"]
        assert slower == ([planted] if planted else [])


def test_variants_that_slow_down_together_do_not_excuse_each_other(compare):
    old, new = (json.loads(path.read_text())["benchmarks"] for path in REPEATS)
    for one in new:
        one["real_time"] *= 1.2 if re.search("e2e_(overlapped|staged|zero_copy)", one["name"]) else 1
    status, output = compare(old, new, "--fail-above=5%")
    assert status == 1 and output.endswith("Failed: 8 variants slower by more than 5%.\n")


def test_a_variant_fails_the_gate_though_none_of_its_rows_does(compare):
    slowed = {name: 1.2 for name in NAMES if "cpu_tuned" in name}
    status, output = compare(noisy_run(1), noisy_run(2, slowed), "--fail-above=5%")
    assert status == 1 and output.endswith("Failed: 1 variant slower by more than 5%.\n")
    assert verdict_of(output, "add/cpu_tuned/f32") == "slower"


def test_each_tuning_setting_is_a_variant_across_its_problem_axes(compare):
    def run(slow_tile):
        return [
            row("gpu_tiled", 64, 2e6 if tile == slow_tile else 1e6, problem={"k": k}, tuning={"tile": tile})
            for k in (0.25, 0.5, 1e-05)
            for tile in (8, 16)
        ]

    output = compare(run(None), run(16)[::-1])[1]
    assert re.search(r"^add/gpu_tiled/f32/tile:16 +3 +\+100.0% .* slower$", output, re.MULTILINE)
    assert re.search(r"^add/gpu_tiled/f32/tile:8 +3 +\+0.0% ", output, re.MULTILINE)


@pytest.mark.parametrize(
    ("name", "variant"),
    [("BM_copy/8/64", "BM_copy"), ("Fix/Sort2/n:8/real_time/threads:2", "Fix/Sort2/real_time/threads:2")],
)
def test_another_programs_variant_is_the_name_without_its_arguments(name, variant):
    assert run_of("", {"benchmarks": [entry(name, 1)]}).rows[name].family == variant


def test_lost_rows_fail_the_gate_unless_they_are_allowed(compare):
    old, new = noisy_run(1), noisy_run(1)[:30]
    status, output = compare(old, new, "--fail-above=5%")
    assert status == 1 and "Failed: 30 rows missing from the new run" in output
    left_out = [{"reason": "too slow", "rows": [ROW]}]
    assert compare(old, old[:-1], "--fail-above=5%", left_out=left_out)[0] == 1
    status, output = compare(old, new, "--fail-above=5%", "--allow-missing")
    assert status == 0 and re.search("Passed in part: .* 30 rows missing from the new run", output)
    assert compare(new, old, "--fail-above=5%")[0] == 0


def test_a_pass_says_what_it_could_not_judge(compare):
    quiet, noisy = [entry("BM_a", 100, noise=0.01)], [entry("BM_b", 100, noise=0.5)]
    assert " Passed: " in compare(quiet, quiet, "--fail-above=5%")[1]
    output = compare(quiet + noisy, quiet + noisy, "--fail-above=5%")[1]
    assert output.endswith(
        "Passed in part: nothing is clearly slower by more than 5%; 1 row too noisy to judge.\n"
    )


def test_every_verdict_follows_from_the_printed_figures(compare):
    rng = random.Random(3)
    noises = {name_of("cpu_tuned", n): rng.uniform(0, 0.12) for n in range(1, 300)}
    old = [entry(name, 100, noise=noise) for name, noise in noises.items()]
    new = [entry(name, 100 * rng.lognormvariate(0, 0.15), noise=noise) for name, noise in noises.items()]
    lines = re.findall(r"/n:\d+ .* [+-]([\d.]+)% +([\d.]+)%  (.*)", compare(old, new)[1])
    assert len(lines) == len(noises) and len({verdict for _, _, verdict in lines}) == 4
    for change, margin, verdict in lines:
        if change not in (margin, "5.0"):  # rounding hides which side these are on
            assert (verdict in ("slower", "faster")) == (float(change) > float(margin))
            assert (verdict == "same") == (float(change) < min(5, float(margin)) and float(margin) <= 10)


@pytest.mark.parametrize(("slow", "verdict"), [(9, "slower"), (7, "too noisy to tell")])
def test_nine_repetitions_must_pass_the_u_test_too(compare, slow, verdict):
    old = [entry("BM_a", 100 + i / 10, i) for i in range(7)] + [entry("BM_a", ns, ns) for ns in (99, 5000)]
    new = [entry("BM_a", 1000 + i if i < slow else i, i) for i in range(9)]
    assert verdict_of(compare(old, new)[1], "BM_a") == verdict


def test_the_second_benchmark_of_one_name_is_judged_too(compare):
    old, new = ([entry("BM_a", 100, noise=0.01), entry("BM_a", ns, noise=0.01)] for ns in (100, 300))
    status, output = compare(old, new, "--fail-above=5%")
    assert status == 1 and verdict_of(output, "BM_a (2)") == "slower"
