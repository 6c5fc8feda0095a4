"""The report's files, and its page in a browser."""

import csv
import html
import json
import re
import resource

import pytest
from fake_bench import entry, failure
from tool_support import BENCH, DATA, SCRIPTS, call, name_of, needed, row, start, write_run

from breakeven.report.csv_file import csv_text
from breakeven.report.size_plots import speedup_canvas
from breakeven.runs import load
from breakeven.series import series_of

STORED = DATA / "version-1.json"
MARKUP = '</script><img src=x onerror="document.title=1">|$\\frac$ [a](b)'

# Runs in the page, and leaves what it saw in the title.
PROBE = """<script>
const seen = {title: document.title, fetched: performance.getEntriesByType("resource").length};
addEventListener("load", () => {
  const visible = (column) => [...document.querySelectorAll(".interactive tbody tr")]
      .filter((row) => row.offsetHeight > 0).map((row) => row.cells[column].textContent);
  const button = [...document.querySelectorAll("th button")].find((b) => b.textContent === "time");
  seen.images = [...document.images].map((image) => image.naturalWidth);
  seen.notes = visible(10);
  button.click();
  seen.ascending = visible(5);
  button.click();
  seen.descending = visible(5);
  const box = document.querySelector("input");
  box.value = "GPU_ 1,000";
  box.dispatchEvent(new Event("input"));
  seen.filtered = visible(5);
  box.value = "add/cpu_tuned/f32/n:1000/manual_time";
  box.dispatchEvent(new Event("input"));
  seen.named = visible(5);
  document.title = JSON.stringify(seen);
});
</script>"""


@pytest.fixture
def report(tmp_path, capsys):
    def report(*arguments):
        status, output, messages = call(capsys, "report", *arguments, "--out", tmp_path / "out")
        assert status == 0
        return output + messages, (tmp_path / "out" / "README.md").read_text()

    return report


def csv_rows(folder):
    with open(folder / "results.csv", newline="") as file:
        return list(csv.DictReader(file))


def test_a_stored_run_of_format_version_1(tmp_path):
    result = start(SCRIPTS / "report", STORED, "--out=new/folder", cwd=tmp_path)
    folder = tmp_path / "new" / "folder"
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.endswith(f"{folder / 'index.html'}\n")
    assert re.search(r"data on the GPU, against all cores: +from n=", result.stdout)
    summary, page = (folder / "README.md").read_text(), (folder / "index.html").read_text()
    pictures = re.findall(r"^!\[.*\]\((.*)\)$", summary, re.MULTILINE)
    assert sorted(pictures) == sorted(path.name for path in folder.glob("*.png"))
    assert {"speedup.png", "sizes-add-f32.png", "steps-stencil-f32.png", "transfers.png", "roofline.png"} <= {
        *pictures
    }
    assert re.findall(r"^## (.*)", summary, re.MULTILINE)[0] == "Verdicts"
    assert summary.index("| workload | data on the GPU, one core |") < summary.index("## Verdicts")
    assert "calls-add-f32.png" in pictures
    assert summary.count("| bound_no_sync") == summary.count("| bound_no_sync (wrong on purpose)") == 1
    assert re.findall(r'(?:src|href)="(.{5})', page) == ["data:"] * len(pictures)


@pytest.mark.parametrize(
    "flags",
    [[], ["--benchmark_repetitions=3"], ["--benchmark_repetitions=2", "--benchmark_report_aggregates_only"]],
)
def test_the_csv_is_the_programs_own(tmp_path, flags):
    rows = ["--benchmark_filter=^(pi|scan|stencil)/cpu_", "--sizes=100,1000", "--steps=0,3"]
    out = [f"--benchmark_out={tmp_path}/run.json", "--benchmark_format=csv"]
    result = start(needed(BENCH), *rows, *out, *flags, "--benchmark_min_time=6x", "--threads=1")
    assert result.returncode == 0
    assert csv_text([load(tmp_path / "run.json")]) == result.stdout


def test_a_partial_cpu_only_run_with_a_failure(tmp_path, report):
    entries = [entry(name_of("cpu_scalar", n), n) for n in (10, 100)] + [failure(name_of("cpu_simd", 10))]
    left_out = [{"reason": "no driver", "rows": ["the GPU rows"]}]
    for text in report(
        write_run(tmp_path / "run.json", entries, gpu="", left_out=left_out, interrupted=True)
    ):
        assert "No verdict" in text and "wrong at index 3" in text and "stopped early" in text
    assert "Left out the GPU rows: no driver" in text
    assert [row["real_time_ns"] for row in csv_rows(tmp_path / "out")] == ["10", "100", ""]


@pytest.mark.parametrize("entries", [[], [entry("BM_sort/8", 3)], [entry(name_of("gpu_a", 1, steps=0), 3)]])
def test_a_plain_file_with_little_in_it(tmp_path, report, entries):
    (tmp_path / "plain.json").write_text(json.dumps({"benchmarks": entries}))
    assert "An unknown machine" in report(tmp_path / "plain.json")[1]
    assert [row["name"] for row in csv_rows(tmp_path / "out")] == [one["name"] for one in entries]


def test_files_of_one_machine_merge_and_others_stand_beside_them(tmp_path, report):
    cpu, gpu = ([entry(name_of(variant, 10), ns)] for variant, ns in [("cpu_tuned", 600), ("gpu_tuned", 200)])
    paths = [
        write_run(tmp_path / "one" / "run.json", cpu),
        write_run(tmp_path / "one" / "more.json", gpu, min_time="0.02s"),
        write_run(tmp_path / "two" / "run.json", cpu + gpu, gpu="Other"),
    ]
    output, summary = report(*paths, "--merge")
    assert "two/run is not merged with one/run (GPU: Other against Fake GPU)" in output
    assert re.search(r"against all cores \|.*3\.00×.*\|.*3\.00×", summary)
    assert [row["run"] for row in csv_rows(tmp_path / "out")] == ["one/run", "one/run", "two/run", "two/run"]
    report(*paths)
    assert {row["run"] for row in csv_rows(tmp_path / "out")} == {"one/run", "more", "two/run"}


def test_axes_flops_and_one_ranking_by_what_the_caller_waits(tmp_path, report):
    def gemm(variant, ns, tuning=None, **more):
        rates = {"operations_per_second": 2e15 / ns, "gb_per_s": 1e4 / ns}
        return row(variant, 100, ns, workload="gemm", problem={"m": 0.5}, tuning=tuning, **rates, **more)

    entries = [
        gemm("gpu_tiled", ns, {"tile": t}, call_ns=ns + 900, of_fma_limit=0.4)
        for t, ns in [(8, 300), (32, 100)]
    ]
    entries.append(gemm("cpu_openmp", 500, one_core_ns=4000, cpu_threads=8))
    limits = {name_of("gpu_fma", 8, "limit"): {"operations_per_second": 5e13}}
    _, summary = report(write_run(tmp_path / "run.json", entries, limits=limits))
    assert "### gemm f32, m=0.5" in summary and "| limit/gpu_fma, f32 | 50.0 TFLOP/s |" in summary
    assert (
        "| cpu_openmp |  | 500 ns | 1.00× |  | 4.00 µs | 20.0 | 4.00 TFLOP/s |  |\n"
        "| gpu_tiled | tile=32 | 1.00 µs | 0.500× | 100 ns |  | 100 | 20.0 TFLOP/s | 40.0% |\n"
    ) in summary
    cells = [list(line.items())[-2:] for line in csv_rows(tmp_path / "out")]
    assert cells == [[("m", "0.5"), ("tile", tile)] for tile in ("8", "32", "")]


def test_on_a_full_disk_the_old_report_stays_whole(tmp_path, report):
    report(write_run(tmp_path / "run.json", [entry(name_of("cpu_scalar", n, "old"), n) for n in (1, 2)]))
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    result = start(SCRIPTS / "report", STORED, "--out=out", cwd=tmp_path, preexec_fn=fill_the_disk)
    assert result.returncode == 2 and "cannot write out/index.html: File too large" in result.stderr
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


def test_a_shared_gpu_has_no_speed_up(tmp_path, report):
    entries = [
        entry(name_of("cpu_tuned", 10), 600),
        entry(name_of("multi_threads", 10), 200, shared_device=1),
    ]
    _, summary = report(write_run(tmp_path / "run.json", entries))
    assert "| multi_threads | 200 ns | shared GPU: not scaling |" in summary and "3.00×" not in summary


def test_text_stays_text_in_a_spreadsheet_markdown_and_a_terminal(tmp_path, report):
    workload = "=..$\\frac$<b>"
    entries = [entry(name_of(v, n, workload), n) for v in ("cpu_tuned", "gpu_tuned") for n in (1, 2)]
    entries.append(failure("@SUM(A1)\r", '-1,"2"\n\x1b[2J' + MARKUP))
    output, summary = report(write_run(tmp_path / "run.json", entries, gpu=MARKUP))
    first, *_, last = csv_rows(tmp_path / "out")
    assert (first["workload"], last["name"]) == ("'" + workload, "'@SUM(A1)\r")
    assert last["error"] == '\'-1,"2"\n\x1b[2J' + MARKUP
    assert "\x1b" not in output + summary and not re.search(r"(?<!\\)(<[a-z/]|\$|\[a\])", summary)


def test_a_new_report_removes_only_the_old_ones_plots(tmp_path, report):
    report(write_run(tmp_path / "run.json", [entry(name_of("cpu_scalar", n), n) for n in (1, 2)]))
    assert (tmp_path / "out" / "sizes-add-f32.png").exists()
    (tmp_path / "out" / "mine.png").touch()
    report(write_run(tmp_path / "run.json", []))
    assert [path.name for path in (tmp_path / "out").glob("*.png")] == ["mine.png"]


@pytest.mark.parametrize("name", ["README.md", "index.html", "results.csv", "sizes-add-f32.png"])
def test_a_users_own_file_is_not_replaced(tmp_path, capsys, name):
    run = write_run(tmp_path / "run.json", [entry(name_of("cpu_scalar", n), n) for n in (1, 2)])
    (tmp_path / name).write_text("Mine")
    status, _, message = call(capsys, "report", run, "--out", tmp_path)
    assert status == 2 and f"{name} is not report's own" in message
    assert (tmp_path / name).read_text() == "Mine" and len(list(tmp_path.iterdir())) == 2


def test_the_page_in_a_browser(tmp_path, report):
    browser = needed("chromium", "google-chrome", "chromium-browser")
    times = {
        ("cpu_tuned", 10): 900,
        ("gpu_tuned", 10): 2e6,
        ("cpu_tuned", 1000): 5e4,
        ("gpu_tuned", 1000): 7e3,
    }
    entries = [entry(name_of(*case), ns, label=MARKUP) for case, ns in times.items()]
    report(write_run(tmp_path / "run.json", [failure("BM_a"), *entries], gpu=MARKUP))
    alone = tmp_path / "alone.html"
    alone.write_text((tmp_path / "out" / "index.html").read_text().replace("</body>", PROBE + "</body>"))
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    result = start(browser, *flags, f"--user-data-dir={tmp_path}/profile", alone.as_uri())
    seen = json.loads(html.unescape(re.search("<title>(.*?)</title>", result.stdout)[1]))
    assert (seen["title"], seen["fetched"]) == ("Is the GPU worth it?", 0)
    assert len(seen["images"]) == 2 and min(seen["images"]) > 500
    assert seen["notes"] == ["failed: wrong at index 3"] + [MARKUP] * 4
    assert seen["ascending"] == ["900 ns", "7.00 µs", "50.0 µs", "2.00 ms", ""]
    assert seen["descending"] == ["2.00 ms", "50.0 µs", "7.00 µs", "900 ns", ""]
    assert seen["filtered"] == ["7.00 µs"] and seen["named"] == ["50.0 µs"]


def test_the_speed_up_plot_has_a_line_of_its_own_for_each_of_many_workloads(tmp_path):
    workloads = [f"work{letter}" for letter in "abcdefghijklmnop"]
    rows = [
        row(variant, n, ns, workload=workload, call_ns=ns)
        for workload in workloads
        for n in (10, 1000)
        for variant, ns in (("cpu_tuned", 10 * n), ("gpu_tuned", 1000))
    ]
    run = load(write_run(tmp_path / "run.json", rows))
    axes = speedup_canvas({"": run}, {run.label: series_of(run)}).figure.axes[0]
    lines, names = axes.get_legend_handles_labels()
    assert names == workloads
    assert len({(line.get_color(), line.get_marker()) for line in lines}) == len(workloads)
