"""The history of the saved runs, as a plot."""

import math
from collections import defaultdict
from datetime import datetime

from matplotlib.figure import Figure

COLOUR = "#1f6fb2"
HISTORY_COLUMNS, HISTORY_COMMITS = 4, 30


def conditions(run):
    return (
        run["machine_info"]["cpu"].get("brand_raw", "an unknown processor"),
        run["irisfast"]["isa"],
        run["irisfast"]["images"],
    )


def history(runs, path):
    """A panel for each benchmark, over the runs made under the same conditions as the last one."""
    latest = runs[-1]
    alike = [run for run in runs if conditions(run) == conditions(latest) and run["commit_info"].get("time")]
    series = defaultdict(dict)
    commits = {}
    for run in sorted(alike, key=lambda run: datetime.fromisoformat(run["commit_info"]["time"])):
        commit = run["commit_info"]["id"][:7] + "+" * run["commit_info"]["dirty"]
        commits.setdefault(commit, len(commits))
        for row in run["irisfast"]["rows"]:
            series[row["label"]][commits[commit]] = 1e3 * row["median"]
    labels = [row["label"] for row in latest["irisfast"]["rows"]]
    rows = math.ceil(len(labels) / HISTORY_COLUMNS)
    figure = Figure((3.6 * HISTORY_COLUMNS, 1 + 1.7 * rows), layout="constrained")
    figure.suptitle("Median milliseconds by commit: {}, {}, {}".format(*conditions(latest)))
    for index, label in enumerate(labels):
        axes = figure.add_subplot(rows, HISTORY_COLUMNS, index + 1)
        axes.plot(*zip(*sorted(series[label].items()), strict=True), marker="o", color=COLOUR)
        axes.set_xticks(range(len(commits)), list(commits), rotation=90, fontsize=7)
        axes.set_xlim(max(len(commits) - HISTORY_COMMITS, 0) - 0.5, len(commits) - 0.5)
        axes.set_ylim(0, 1.2 * max(series[label].values()))
        axes.set_title(label, fontsize=9)
    figure.savefig(path, dpi=80)
