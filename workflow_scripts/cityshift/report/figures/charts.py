"""The figures that need the summary tables alone, by the name of their files."""

from cityshift.report.figures.confusion import draw_confusion
from cityshift.report.figures.curves import draw_distance, draw_fewshot
from cityshift.report.figures.diagnostics import draw_calibration, draw_shift
from cityshift.report.figures.harness import draw_harness
from cityshift.report.figures.leakage import draw_leakage

CHARTS = {
    "fewshot": draw_fewshot,
    "distance": draw_distance,
    "confusion": draw_confusion,
    "harness": draw_harness,
    "leakage": draw_leakage,
    "shift": draw_shift,
    "calibration": draw_calibration,
}
