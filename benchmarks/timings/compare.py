"""Builds two commits and times them in turn on this machine."""

import json
import shutil
import site
import statistics
import subprocess
import sys
import sysconfig
import venv
from collections import defaultdict
from pathlib import Path

SUITE = Path(__file__).parents[1]
# Processor time leaves out what other processes take, but on Windows it is too coarse.
TIMER = "perf_counter" if sys.platform == "win32" else "process_time"
TRACKED = ["--ours-only", "-m", "not untracked", f"--benchmark-timer=time.{TIMER}"]
USUAL_SIZE = "not 320x240 and not 2048x1536"
SLOWDOWN = 1.10
# Every benchmark runs in the first rounds, and only those that look slower in the rest.
FIRST_ROUNDS, CONFIRMING_ROUNDS = 3, 6


def git(*arguments):
    return subprocess.check_output(["git", "-C", SUITE.parent, *arguments], text=True).strip()


def typical(seconds):
    """The lower quartile: noise only ever adds time, yet one lucky round must not decide."""
    return statistics.quantiles(seconds, method="inclusive")[0] if len(seconds) > 1 else seconds[0]


def ratios(before, after):
    return {test: typical(after[test]) / typical(before[test]) for test in after if test in before}


def slowdowns(before, after):
    return [test for test, ratio in ratios(before, after).items() if ratio > SLOWDOWN]


def time_in_turn(base, head):
    """Returns the tests that stay slower however often they are timed."""
    for turn in range(FIRST_ROUNDS + CONFIRMING_ROUNDS):
        suspects = slowdowns(base.seconds, head.seconds) if turn >= FIRST_ROUNDS else None
        if suspects == []:
            break
        # Neither commit always goes first.
        for build in (base, head) if turn % 2 else (head, base):
            build.time(suspects)
    return slowdowns(base.seconds, head.seconds)


class Build:
    """One commit in an environment of its own, which borrows every other package from this one."""

    def __init__(self, revision, folder, keywords, *, must_pass):
        self.commit = git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        self.folder, self.keywords, self.must_pass = folder, keywords, must_pass
        self.seconds = defaultdict(list)
        self.first_run = None

    def install(self):
        print(f"building {self.commit[:8]}", flush=True)
        environment = self.folder / "environment"
        venv.create(environment, symlinks=sys.platform != "win32")
        paths = sysconfig.get_paths("venv", {"base": environment, "platbase": environment})
        self.python = Path(paths["scripts"], "python")
        # As plain folders, whose own .pth files do not run: an editable irisfast would win otherwise.
        Path(paths["purelib"], "borrowed.pth").write_text("\n".join(site.getsitepackages()))
        git("archive", "--output", archive := self.folder / "source.tar", self.commit)
        pip = [sys.executable, "-m", "pip", "--disable-pip-version-check", "install", "--quiet", "--no-deps"]
        subprocess.run([*pip, "--target", paths["purelib"], archive], check=True)
        # Both commits run the working tree's benchmarks.
        shutil.copytree(SUITE, self.folder / SUITE.name)

    def time(self, tests):
        print(f"timing {self.commit[:8]}: {len(tests) if tests else 'all'} benchmarks", flush=True)
        output = self.folder / "run.json"
        output.unlink(missing_ok=True)
        chosen = [f"{SUITE.name}/{test}" for test in tests] if tests else [SUITE.name, "-k", self.keywords]
        options = ["-q", "--continue-on-collection-errors", f"--benchmark-json={output}", *TRACKED]
        # -E, because a PYTHONPATH could lead to another irisfast.
        command = [self.python, "-E", "-m", "pytest", *options, *chosen]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        # The older commit may lack what a new benchmark calls, but something must have run.
        if (done.returncode and self.must_pass) or not (output.exists() and output.stat().st_size):
            sys.exit(f"{done.stdout}{done.stderr}the benchmarks failed on {self.commit[:8]}")
        run = json.loads(output.read_text())
        self.first_run = self.first_run or run
        for row in run["irisfast"]["rows"]:
            self.seconds[row["test"]].append(row["median"])

    def summary(self):
        """A saved run's JSON, with the typical time of all rounds."""
        run = self.first_run
        for row in run["irisfast"]["rows"]:
            row["median"] = typical(self.seconds[row["test"]])
        for benchmark in run["benchmarks"]:
            del benchmark["stats"]["data"]
        return run | {
            "commit_info": {
                "id": self.commit,
                "time": git("show", "-s", "--format=%cI", self.commit),
                "dirty": False,
            }
        }


def table(base, head, slower):
    rows = [["Benchmark", f"{base.commit[:8]} ms", f"{head.commit[:8]} ms", "Change", ""]]
    labels = {row["test"]: row["label"] for row in head.first_run["irisfast"]["rows"]}
    for test, ratio in ratios(base.seconds, head.seconds).items():
        times = (f"{1e3 * typical(build.seconds[test]):.3g}" for build in (base, head))
        rows.append([labels[test], *times, f"{ratio - 1:+.0%}", "SLOWER" if test in slower else ""])
    return rows
