"""The target's labels, a method's prediction, its errors and its confidence, as maps."""

from collections.abc import Sequence
from dataclasses import dataclass

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from cityshift.core.arrays import Array, Ints
from cityshift.mapping.palette import class_colours, rgb
from cityshift.report.figures import sheet
from cityshift.report.figures.dots import NOTHING, Canvas, fit_canvas
from cityshift.report.mapped import Mapped

SIDE = 4.6
"""The largest width and height of a map, in inches."""
GAP = (sheet.WIDTH - 2 * SIDE) / 2
SCALE_BAR = 0.25
PAPER, UNKNOWN = "#eceef0", "#bcc2c8"
OUTCOMES = {"right": sheet.SKY, "wrong": sheet.RED, "shot": sheet.BLACK, "no label": UNKNOWN}
FEW = 0.05
"""Labels on a smaller share of the rows are drawn on top, or the other rows would hide them."""


@dataclass(frozen=True)
class Layer:
    title: str
    colours: Array
    """(rows, 3) bytes."""
    key: Sequence[tuple[str, str]] = ()
    """Names and colours for the legend; without any, the layer shows confidence."""
    on_top: Array | None = None


def draw_maps(mapped: Mapped | None) -> Figure:
    if mapped is None:
        return sheet.empty("Maps of the target", "No draw was possible, so there is no map.")
    layers = _layers(mapped)
    canvas = fit_canvas(mapped.xy, *[int(SIDE * sheet.DPI)] * 2)
    height = canvas.shape[0] / sheet.DPI + SCALE_BAR
    feet = [
        max(sheet.legend_shape([name for name, _ in layer.key] or [""], SIDE)[1] for layer in pair)
        for pair in (layers[:2], layers[2:])
        if pair
    ]
    total = sum(height + foot + 0.55 for foot in feet) - 0.15
    figure = sheet.sheet(f"Maps of the target: {mapped.title}", total)
    if strays := int((canvas.pixels == NOTHING).sum()):
        sheet.write(figure, 0.1, 0.05, f"Far-off rows left out: {strays:,}.", color=sheet.GREY)

    owners = canvas.owners()
    for i, layer in enumerate(layers):
        x = 0.1 + (i % 2) * (SIDE + GAP)
        y = total - height - (i // 2) * (height + feet[0] + 0.55)
        axes = sheet.panel(figure, x, y, SIDE, height, title=layer.title)
        _paint(axes, canvas, owners, layer, height)
        if layer.key:
            names, colours = zip(*layer.key, strict=True)
            sheet.legend(figure, [Patch(color=c) for c in colours], names, x, y - 0.08, SIDE)
        else:
            bar = sheet.panel(figure, x + 0.1, y - 0.18, SIDE / 2, 0.1)
            figure.colorbar(_confidence_scale(mapped), bar, orientation="horizontal")
    return figure


def _layers(mapped: Mapped) -> list[Layer]:
    truth, shot = mapped.labels, mapped.shot
    colours = class_colours(len(truth.classes), truth.ordered)
    names = [f"class {name}" if name.isdigit() else sheet.short(name) for name in truth.classes]
    key = list(zip(names, colours, strict=True))
    layers = [Layer("Predicted class", _coloured(mapped.codes, colours), key)]
    if truth.known.any():
        layer = Layer(
            "True class" if truth.known.all() else f"The {truth.known.sum():,} known labels",
            _coloured(truth.codes, [*colours, UNKNOWN]),
            key if truth.known.all() else [*key, ("no label", UNKNOWN)],
            truth.known if truth.known.mean() < FEW else None,
        )
        layers.insert(0, layer)
    if (checked := truth.known & ~shot).any():
        wrong = mapped.codes != truth.codes
        outcome = np.select([checked & ~wrong, checked, shot], [0, 1, 2], 3)
        layer = Layer(
            f"Errors: {wrong[checked].mean():.1%} of the {checked.sum():,} labelled rows that are "
            "not shots",
            _coloured(outcome, list(OUTCOMES.values())),
            [entry for k, entry in enumerate(OUTCOMES.items()) if k < 2 or k in outcome],
            truth.known if truth.known.mean() < FEW else None,
        )
        layers.append(layer)
    shades = _confidence_scale(mapped).to_rgba(mapped.confidence, bytes=True)[:, :3]
    return [*layers, Layer("Confidence", shades)]


def _coloured(codes: Ints, colours: Sequence[str]) -> Array:
    return np.array([rgb(colour) for colour in colours], np.uint8)[codes]


def _confidence_scale(mapped: Mapped) -> ScalarMappable:
    chance = 1 / len(mapped.labels.classes)
    return ScalarMappable(Normalize(chance, 1), mpl.colormaps["cividis_r"])


def _paint(axes: Axes, canvas: Canvas, owners: Ints, layer: Layer, height: float) -> None:
    if layer.on_top is not None:
        top = canvas.owners(layer.on_top, max(canvas.dot, 7))
        owners = np.where(top == NOTHING, owners, top)
    image = np.vstack([layer.colours, rgb(PAPER)]).astype(np.uint8)[owners]
    axes.imshow(image, interpolation="none", aspect="auto")

    across, south = SIDE * sheet.DPI, height * sheet.DPI
    west = (canvas.shape[1] - across) / 2
    axes.set(xlim=(west, west + across), ylim=(south, 0), facecolor=PAPER)
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(False)

    metres = _round_down(across * canvas.pixel_m / 5)
    start, line = west + 14, south - 12
    axes.plot([start, start + metres / canvas.pixel_m], [line, line], color="black", linewidth=2)
    label = f"{metres / 1000:g} km" if metres >= 1000 else f"{metres:g} m"
    axes.text(start, line - 10, label, size=8)


def _round_down(length: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = 10 ** np.floor(np.log10(length))
    return float(max(step * power for step in (1, 2, 5) if step == 1 or step * power <= length))
