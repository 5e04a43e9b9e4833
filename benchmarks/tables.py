"""A run's record as tables, for the terminal and for Markdown."""

import numpy as np

FORMAT_VERSION = 1
# On a quiet machine the races have the processor for at least this share of the time.
QUIET_SHARE = 0.9


def number(value, scale=1):
    """Three significant digits."""
    if value is None:
        return ""
    return np.format_float_positional(value * scale, precision=3, fractional=False, trim="-")


def times(rows):
    isas = list(dict.fromkeys(name for row in rows for name in reversed(row.get("isas", {}))))
    head = [
        "Call",
        "Median ms",
        "p99 ms",
        *(f"{name} ms" for name in isas),
        "Peak MB",
        "Peer",
        "Peer ms",
        "Speed-up",
    ]
    return [head] + [
        [
            row["label"],
            number(row["median"], 1e3),
            number(row["p99"], 1e3),
            *(number(row.get("isas", {}).get(name), 1e3) for name in isas),
            "" if row.get("megabytes") is None else f"{row['megabytes']:.1f}",
            row.get("peer", ""),
            number(row.get("peer_median"), 1e3),
            number(row.get("speedup")),
        ]
        for row in rows
    ]


def _target(figure):
    """In words, and whether it is met."""
    if figure["at_least"] is not None:
        return f"at least {figure['at_least']:g}", figure["value"] >= figure["at_least"]
    if figure["at_most"] is not None:
        return f"at most {figure['at_most']:g}", figure["value"] <= figure["at_most"]
    return "", None


def figures(found):
    words = {True: "met", False: "MISSED", None: ""}
    return [["Figure", "Measured", "Target", "Result"]] + [
        [figure["label"], number(figure["value"]), _target(figure)[0], words[_target(figure)[1]]]
        for figure in found
    ]


def verdict(record):
    outcomes = [met for _, met in map(_target, record["figures"]) if met is not None]
    busy = record["processor_seconds"] < QUIET_SHARE * record["elapsed_seconds"]
    warning = " Other processes shared the processor, so these times and ratios are unreliable." * busy
    return f"{sum(outcomes)} of {len(outcomes)} targets met.{warning}"


def as_text(table):
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)


def as_markdown(table):
    """Without its empty columns."""
    columns = [column for column in zip(*table, strict=True) if any(column[1:])]
    head, *body = zip(*columns, strict=True)
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *body))
