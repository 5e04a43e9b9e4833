"""Run the benchmarks, compare two commits, or plot the saved runs."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import tables
from benchmarks.timings import compare, plots, report

ROOT = Path(__file__).parent.parent
STORAGE = ROOT / ".benchmarks"


def saved_runs():
    """Oldest first."""
    runs = [json.loads(path.read_text()) for path in STORAGE.glob("*/*.json")]
    runs = [run for run in runs if run.get("irisfast", {}).get("format_version") == tables.FORMAT_VERSION]
    return sorted(runs, key=lambda run: run["datetime"]) or sys.exit(f"no saved runs in {STORAGE}")


def run_suite(options, pytest_arguments):
    command = [sys.executable, "-m", "pytest", "benchmarks", "-q", "--benchmark-autosave", *pytest_arguments]
    status = subprocess.run(command, cwd=ROOT, check=False).returncode
    if options.docs and status == 0:
        write_docs()
    return status


def write_docs():
    report.write(saved_runs()[-1], ROOT / "docs")
    print("wrote docs/performance.md")


def plot_history():
    plots.history(saved_runs(), STORAGE / "history.png")
    print(f"wrote {STORAGE / 'history.png'}")


def compare_commits(options):
    with tempfile.TemporaryDirectory() as folder:
        base = compare.Build(options.base, Path(folder, "base"), options.k, must_pass=False)
        head = compare.Build(options.head, Path(folder, "head"), options.k, must_pass=True)
        base.install()
        head.install()
        slower = compare.time_in_turn(base, head)
    (STORAGE / "compared").mkdir(parents=True, exist_ok=True)
    for build in (base, head):
        (STORAGE / "compared" / f"{build.commit}.json").write_text(json.dumps(build.summary()))
    print(tables.as_text(compare.table(base, head, slower)))
    plot_history()
    print(f"{len(slower) or 'No'} benchmark(s) slower by over {compare.SLOWDOWN - 1:.0%}.")
    return int(bool(slower))


def main():
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    run = commands.add_parser("run", help="time everything and save the run; other options go to pytest")
    run.add_argument("--docs", action="store_true", help="then write docs/performance.md")
    pair = commands.add_parser("compare", help="build and time two commits; fail if the second is slower")
    pair.add_argument("base")
    pair.add_argument("head", nargs="?", default="HEAD")
    pair.add_argument("-k", default=compare.USUAL_SIZE, help="pytest's expression for the benchmarks to run")
    commands.add_parser("history", help="plot the saved runs")
    commands.add_parser("docs", help="write docs/performance.md from the last saved run")
    options, others = parser.parse_known_args()
    if options.command == "run":
        return run_suite(options, others)
    options = parser.parse_args()
    if options.command == "compare":
        try:
            return compare_commits(options)
        except subprocess.CalledProcessError as error:
            return str(error)
    return {"history": plot_history, "docs": write_docs}[options.command]()


if __name__ == "__main__":
    sys.exit(main())
