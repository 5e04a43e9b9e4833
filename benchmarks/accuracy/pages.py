"""Puts measured tables into the manual."""

import re
from pathlib import Path

from benchmarks.tables import as_markdown

DOCS = Path(__file__).parents[2] / "docs"


def rewrite_tables(page, **tables):
    """Prints each table, and writes it between <!-- its name --> and <!-- end --> on the page."""
    text = (DOCS / page).read_text(encoding="utf-8")
    for name, table in tables.items():
        print(markdown := as_markdown(table), end="\n\n")
        text, count = re.subn(
            rf"(<!-- {name} -->\n).*?(<!-- end -->)", rf"\1\n{markdown}\n\n\2", text, flags=re.S
        )
        if count != 1:
            raise SystemExit(f"{page} has no place marked <!-- {name} -->")
    (DOCS / page).write_text(text, encoding="utf-8")
