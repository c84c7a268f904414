"""The report as one page that needs no other file."""

import re
from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from cityshift.core.city import Labels
from cityshift.io.files import PathLike
from cityshift.report.answer import answer
from cityshift.report.exhibits import Exhibit
from cityshift.report.findings import Findings
from cityshift.report.starter import starter_check
from cityshift.report.summary import PINNED, number

_INLINE = re.compile(r"\\(?P<literal>.)|`(?P<code>[^`]+)`|\*\*(?P<bold>(?:\\.|[^*\\])+)\*\*|.")
_CELL = re.compile(r"\|((?:\\.|[^|\\])+)")


def render_page(
    found: Findings,
    labels: Labels,
    tables: Mapping[str, Exhibit],
    pictures: Mapping[str, PathLike],
    map_quality: str = "",
) -> str:
    """`labels` are the target's, `pictures` PNG files by name, and `map_quality` is Markdown."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"markdown": from_markdown, "number": number}
    checksums = found.provenance["input_sha256"]
    return environment.get_template("report.html").render(
        found=found,
        answer=answer(found, labels),
        tables=tables,
        pictures={key: b64encode(Path(p).read_bytes()).decode() for key, p in pictures.items()},
        map_quality=map_quality,
        starter=found.scorable and starter_check(found.tables["fewshot"], found.run, checksums),
        pinned=PINNED,
    )


def from_markdown(text: str) -> Markup:
    """HTML from the little Markdown that cityshift writes: paragraphs, tables, code and bold.

    Headings are dropped, since the page has its own. All else stays text.
    """
    blocks = []
    for block in text.strip().split("\n\n"):
        if block.startswith("|"):
            header, _, *rows = block.splitlines()
            cells = [_row(header, "th"), *(_row(row, "td") for row in rows)]
            blocks.append(f"<table>{''.join(cells)}</table>")
        elif not block.startswith("#"):
            blocks.append(f"<p>{_inline(block)}</p>")
    return Markup("\n".join(blocks))


def _row(line: str, tag: str) -> str:
    cells = (f"<{tag}>{_inline(cell.strip())}</{tag}>" for cell in _CELL.findall(line))
    return f"<tr>{''.join(cells)}</tr>"


def _inline(text: str) -> str:
    def convert(found: re.Match[str]) -> str:
        if found["code"]:
            return f"<code>{escape(found['code'])}</code>"
        if found["bold"]:
            return f"<strong>{_inline(found['bold'])}</strong>"
        return str(escape(found["literal"] or found[0]))

    return _INLINE.sub(convert, text)
