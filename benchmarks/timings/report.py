"""Writes docs/performance.md from a saved run."""

from collections import defaultdict

from benchmarks import tables
from benchmarks.tables import as_markdown, number
from benchmarks.timings import plots

PLOT = "accuracy-against-time.png"
# The first paper's is 2 s for the eyelashes and 3 s for the iris. The second gives the other three.
PAPER_SECONDS = {"graphcut": 5.0, "svdd": 3.59, "daugman": 3.86, "wildes": 5.12}

PAGE = """\
# Performance

`python -m benchmarks run --docs` writes this page; [benchmarks.md](benchmarks.md) gives the method.

| Processor | Instruction set | Python | Images | Commit |
| --- | --- | --- | --- | --- |
| {processor} | {isa} | {python} | {images} | {commit} |

Times are whole calls from Python on one thread, unless a row says otherwise. They vary from machine
to machine; the speed-ups, each measured beside its peer in the same run, vary less.

## Accuracy against time

![IoU against time for each method and for cheshm]({plot})

{methods}

A method's time includes its masks. cheshm is told the sizes to expect and makes no mask, so
everything between its two circles is scored as iris. The papers' times (2 s for the eyelashes and
3 s for the iris in the graph-cut paper, and the SVDD paper's table for the other three) came from
2008 hardware and other images, so that ratio measures the processors as well as the code.
[accuracy.md](accuracy.md) has the other sets and measures.

## Time by stage

Each call into the core, at 640x480, for the mean image.

{stages}

## Every call

{calls}

## Targets

{verdict}

{figures}
"""


def method_rows(record):
    rows = {row["label"]: row for row in record["rows"]}
    return {name: rows[f"{name}, 640x480"] for name in record["stages"]}


def points(record):
    rows = method_rows(record)
    seconds = {name: row["median"] for name, row in rows.items()}
    seconds["cheshm"] = min(row["peer_median"] for row in rows.values())
    return {name: (1e3 * time, record["accuracy"][name]["iou"]) for name, time in seconds.items()}


def methods_table(record):
    table = [["Method", "ms", "IoU", "Paper's time, s", "Times faster than the paper"]]
    for name, (milliseconds, iou) in points(record).items():
        paper = PAPER_SECONDS.get(name)
        ratio = f"{float(number(1e3 * paper / milliseconds)):,.0f}" if paper else ""
        table.append([name, number(milliseconds), f"{iou:.1f}", number(paper), ratio])
    return table


def stage_table(stages):
    total = sum(seconds for _, seconds in stages.values())
    return [["Stage", "Calls", "ms", "Share"]] + [
        [f"`{name}`" if calls else name, number(calls), f"{1e3 * seconds:.3f}", f"{seconds / total:.0%}"]
        for name, (calls, seconds) in stages.items()
    ]


def subsections(titled_tables):
    return "\n\n".join(f"### {title}\n\n{as_markdown(table)}" for title, table in titled_tables)


def write(run, docs):
    record = run["irisfast"]
    if not record["stages"] or not {*record["stages"], "cheshm"} <= record["accuracy"].keys():
        raise SystemExit("the page needs a run of the whole suite")
    sections = defaultdict(list)
    for row in sorted(record["rows"], key=lambda row: row["section"] != "Methods"):
        sections[row["section"]].append(row)
    plots.accuracy_against_time(points(record), record["accuracy"]["cheshm"]["images"], docs / PLOT)
    processor, isa, images = plots.conditions(run)
    page = PAGE.format(
        processor=f"{processor}, {run['machine_info']['cpu'].get('count')} cores",
        isa=isa,
        python=run["machine_info"]["python_version"],
        images=images,
        commit=run["commit_info"]["id"][:8] + " with changes" * run["commit_info"]["dirty"],
        plot=PLOT,
        methods=as_markdown(methods_table(record)),
        stages=subsections((name, stage_table(stages)) for name, stages in record["stages"].items()),
        calls=subsections((title, tables.times(rows)) for title, rows in sections.items()),
        verdict=tables.verdict(record),
        figures=as_markdown(tables.figures(record["figures"])),
    )
    (docs / "performance.md").write_text(page, encoding="utf-8")
