"""The HTML report: one page that needs nothing else."""

from html import escape
from typing import List, Sequence, Tuple

from npubench.model.errors import UsageError
from npubench.model.records import Record
from npubench.reports import summary
from npubench.reports.tables import Cell, Table, text_of

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1b1f24; background: #fff;
  max-width: 1240px; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 1.8em } li, dd { overflow-wrap: anywhere }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 2px 1.5em }
dt { color: #59636e }
dd { margin: 0 }
.scroll { overflow: auto; max-height: 75vh }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 3px 10px; text-align: left; white-space: nowrap; border-bottom: 1px solid #e3e6ea }
th { position: sticky; top: 0; background: #f3f5f7 } .figure { text-align: right }
.bad { color: #b3261e; font-weight: 700 } .good { color: #17692f } svg { max-width: 100%; height: auto }
"""
_TONES = {"PASS": "good", "FAIL": "bad", "ERROR": "bad", "TIMEOUT": "bad", "WRONG": "bad"}


def _text(cell: Cell) -> str:
    return escape(text_of(cell))


def _table(table: Table) -> str:
    def row(tag: str, cells: Sequence[Cell]) -> str:
        parts = []
        for title, cell in zip(table.header, cells):
            style = "figure" if title in table.right else _TONES.get(str(cell).partition(",")[0])
            parts.append(f"<{tag}{f' class={style}' if style else ''}>{_text(cell)}</{tag}>")
        return f"<tr>{''.join(parts)}</tr>\n"

    body = "".join(row("td", cells) for cells in table.rows)
    head = row("th", table.header)
    return f"<div class=scroll><table><thead>{head}</thead><tbody>{body}</tbody></table></div>"


def page(records: Sequence[Record], failures: Sequence[Tuple[str, Table]]) -> str:
    try:
        from npubench.reports.charts import charts
    except ImportError as error:
        raise UsageError(
            "the HTML report needs matplotlib: pip install matplotlib, or use --format markdown"
        ) from error
    parts: List[str] = [f"<h1>npu-cuda-bench</h1><p>{_text(summary.totals(records))}</p>"]
    parts += ["<h2>Cases, worst first</h2>", _table(summary.summary_table(records))]
    parts += ["<ul>", *(f"<li>{_text(message)}</li>" for message in summary.messages(records)), "</ul>"]
    parts += [f"<h2>{_text(title)}</h2>{_table(table)}" for title, table in failures]
    parts += [f"<h2>{_text(title)}</h2>{svg}" for title, svg in charts(records)]
    facts = "".join(f"<dt>{_text(label)}</dt><dd>{_text(text)}</dd>" for label, text in summary.provenance(records))
    parts.append(f"<h2>Run with</h2><dl>{facts}</dl>")
    return (
        "<!doctype html>\n<html lang=en><head><meta charset=utf-8>"
        '<meta name=viewport content="width=device-width, initial-scale=1">'
        f"<title>npu-cuda-bench report</title><style>{_STYLE}</style></head><body>\n"
        + "\n".join(parts)
        + "\n</body></html>\n"
    )
