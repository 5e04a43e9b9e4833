"""Writes the tables of docs/performance.md, and docs/performance.csv, from a saved run."""

import csv
import re

from benchmarks import tables
from benchmarks.tables import as_markdown, number
from benchmarks.timings import plots

# The page shows the rows and figures whose labels match. The CSV file has them all.
JOBS = re.compile(
    r"(segment_all|segment, |segment from JPEG|encode, 640|quality, 640|normalize|compare|Gallery)"
)
OTHER_FIGURES = re.compile(
    r"irisfast segment, (\d.*images a second|two workers: times|one image)"
    r"|segment_many|irisfast gallery add|segment_all|.*threads over"
    r"|12-mega.*milli|track, from a.*(PuReST|ms a frame)"
)
MARKED = re.compile(r"(<!-- (\w+) -->\n).*?(<!-- end -->)", re.S)


def default_table(figures):
    values = {figure["label"]: figure["value"] for figure in figures}
    isas = [found[1] for label in values if (found := re.fullmatch(r"default, 640x480, (\w+): ms", label))]
    columns = [(size, what) for size in ("640x480", "320x240") for what in ("ms", "times faster than cheshm")]
    return [["Instruction set", *(f"{size}, {what}" for size, what in columns)]] + [
        [f"`{isa}`", *(number(values[f"default, {size}, {isa}: {what}"]) for size, what in columns)]
        for isa in reversed(isas)
    ]


def calls_table(rows):
    return [["Call", "ms", "Peer", "Times faster"]] + [
        [row["label"], number(row["median"], 1e3), row.get("peer", ""), number(row.get("speedup"))]
        for row in rows
    ]


def stage_table(stages):
    total = sum(seconds for _, seconds in stages.values())
    return [["Stage", "Share"]] + [[name, f"{seconds / total:.0%}"] for name, (_, seconds) in stages.items()]


def write(run, docs):
    record = run["irisfast"]
    if "neural" not in record["stages"]:
        raise SystemExit("the page needs a run of the whole suite")
    rows, figures = record["rows"], record["figures"]
    methods = {f"{name}, 640x480" for name in record["stages"] if name != "neural"}
    processor, isa, images = plots.conditions(run)
    conditions = [processor, isa, run["machine_info"]["python_version"], images]
    shown = {
        "conditions": [["Processor", "Instruction set", "Python", "Images"], conditions],
        "default": default_table(figures),
        "stages": stage_table(record["stages"]["neural"]),
        "methods": calls_table(row for row in rows if row["label"] in methods),
        "jobs": calls_table(row for row in rows if JOBS.match(row["label"])),
        "figures": [["Figure", "Measured"]]
        + [[each["label"], number(each["value"])] for each in figures if OTHER_FIGURES.match(each["label"])],
    }
    page = docs / "performance.md"
    text = MARKED.sub(lambda m: f"{m[1]}\n{as_markdown(shown[m[2]])}\n\n{m[3]}", page.read_text("utf-8"))
    page.write_text(text, "utf-8")
    with (docs / "performance.csv").open("w", newline="", encoding="utf-8") as file:
        head, *body = tables.times(rows)
        others = [[each["label"], *[""] * (len(head) - 1), number(each["value"])] for each in figures]
        csv.writer(file, lineterminator="\n").writerows(
            [[*head, "Other figure"], *([*row, ""] for row in body), *others]
        )
