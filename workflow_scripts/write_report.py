"""Draw the maps, write the tables as Markdown and LaTeX, and put everything on one page."""

from functools import partial
from pathlib import Path

from cityshift.core.transfer import Shots
from cityshift.io.files import read_array, write_text
from cityshift.io.records import read_labels, read_record
from cityshift.report.exhibits import as_markdown, exhibits
from cityshift.report.figures.maps import draw_maps
from cityshift.report.figures.sheet import publish
from cityshift.report.findings import read_findings
from cityshift.report.html import render_page
from cityshift.report.latex import as_latex
from cityshift.report.mapped import Mapped, from_draw, from_prediction
from cityshift.workflow.job import Job


def main(job: Job) -> None:
    found = read_findings(job.input.tables, job.input.provenance)
    labels, xy = read_labels(job.input.labels), read_array(job.input.aligned, "xy")

    mapped: Mapped | None
    if method := job.settings["predicted_by"]:
        shots = read_record(Shots, job.input.shots)
        mapped = from_prediction(found.marked(method), xy, labels, shots, job.input.prediction)
        quality = Path(job.input.quality).read_text(encoding="utf-8")
    else:
        mapped, quality = from_draw(found, xy, labels, job.input.scores), ""
    if job.output.maps:
        publish(partial(draw_maps, mapped), found.stamp, job.output.maps)

    tables = exhibits(found)
    for markdown, latex in zip(job.output.markdown, job.output.latex, strict=True):
        write_text(markdown, as_markdown(tables[Path(markdown).stem], found.stamp))
        write_text(latex, as_latex(tables[Path(latex).stem], found.stamp))
    pictures = {Path(path).stem: path for path in [*job.input.charts, *job.output.maps[:1]]}
    write_text(job.output.page, render_page(found, labels, tables, pictures, quality))
