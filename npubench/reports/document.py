"""A report as a list of sections, and its three forms: plain text, Markdown and one HTML page."""

from dataclasses import dataclass
from functools import lru_cache
from html import escape
from typing import Dict, Iterable, Iterator, List, Optional, Sequence, Tuple

from npubench.reports import tables
from npubench.reports.tables import Bad, Cell, Good, Table, markdown_text, text_of

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1b1f24; background: #fff;
  max-width: 1600px; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 1.8em; font-size: 1.2em } li, dd { overflow-wrap: anywhere }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 2px 1.5em }
dt { color: #59636e }
dd { margin: 0 }
.scroll { overflow: auto; max-height: 75vh }
.wraps td { vertical-align: top } .wraps td + td { white-space: normal; overflow-wrap: anywhere; width: 45% }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 14px }
th, td { padding: 3px 8px; text-align: left; white-space: nowrap; border-bottom: 1px solid #e3e6ea }
th { position: sticky; top: 0; background: #f3f5f7 } .figure { text-align: right }
.bad { color: #b3261e; font-weight: 700 } .good { color: #17692f } svg { max-width: 100%; height: auto }
"""
_CLASSES: Dict[type, str] = {Good: " class=good", Bad: " class=bad"}


@dataclass(frozen=True)
class Section:
    """One with nothing but a title is left out."""

    title: str = ""
    text: str = ""
    facts: Sequence[Tuple[str, str]] = ()
    pictures: Sequence[str] = ()  # as SVG, which only the page shows
    table: Optional[Table] = None
    items: Sequence[str] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.text or self.facts or self.pictures or self.table or self.items)


def as_text(sections: Iterable[Section]) -> str:
    def lines(section: Section) -> Iterator[str]:
        yield from map(text_of, filter(None, (section.title, section.text)))
        yield from (text_of(f"{label}: {text}") for label, text in section.facts)
        yield from tables.as_lines(section.table) if section.table else ()
        yield from map(text_of, section.items)

    return "\n\n".join("\n".join(lines(section)) for section in sections if not section.is_empty) + "\n"


def as_markdown(sections: Iterable[Section]) -> str:
    def blocks(section: Section) -> Iterator[List[str]]:
        yield [f"### {markdown_text(section.title)}"] if section.title else []
        yield [markdown_text(section.text)] if section.text else []
        yield [f"- {markdown_text(label)}: {markdown_text(text)}" for label, text in section.facts]
        yield tables.as_markdown(section.table) if section.table else []
        yield [f"- {markdown_text(item)}" for item in section.items]

    filled = (block for section in sections if not section.is_empty for block in blocks(section) if block)
    return "\n\n".join(map("\n".join, filled)) + "\n"


def as_page(title: str, sections: Iterable[Section]) -> str:
    """It needs no other file."""

    def parts(section: Section) -> Iterator[str]:
        yield section.title and f"<h2>{_html(section.title)}</h2>"
        yield section.text and f"<p>{_html(section.text)}</p>"
        facts = "".join(f"<dt>{_html(label)}</dt><dd>{_html(text)}</dd>" for label, text in section.facts)
        yield facts and f"<dl>{facts}</dl>"
        yield from section.pictures
        yield _html_table(section.table) if section.table else ""
        items = "\n".join(f"<li>{_html(item)}</li>" for item in section.items)
        yield items and f"<ul>{items}</ul>"

    head = (
        "<!doctype html>\n<html lang=en><head><meta charset=utf-8>"
        '<meta name=viewport content="width=device-width, initial-scale=1">'
        f"<title>{_html(title)}</title><style>{_STYLE}</style></head><body><h1>{_html(title)}</h1>"
    )
    body = (part for section in sections if not section.is_empty for part in parts(section) if part)
    return "\n".join([head, *body, "</body></html>\n"])


def _html(cell: Cell) -> str:
    return escape(text_of(cell))


@lru_cache(maxsize=4096, typed=True)
def _html_cell(tag: str, cell: Cell, is_figure: bool) -> str:
    style = " class=figure" if is_figure else _CLASSES.get(type(cell), "")
    return f"<{tag}{style}>{_html(cell)}</{tag}>"


def _html_table(table: Table) -> str:
    figures = [title in table.right for title in table.header]

    def row(tag: str, cells: Sequence[Cell]) -> str:
        return f"<tr>{''.join(_html_cell(tag, cell, is_figure) for cell, is_figure in zip(cells, figures))}</tr>\n"

    body = "".join(row("td", cells) for cells in table.rows)
    frame = "wraps" if table.wraps else "scroll"
    return f"<div class={frame}><table><thead>{row('th', table.header)}</thead><tbody>{body}</tbody></table></div>"
