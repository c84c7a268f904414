"""How good a map is likely to be, judged from its shots alone."""

import numpy as np

from cityshift.core.metrics import confusion, macro_f1, shot_weights
from cityshift.core.probabilities import Probabilities
from cityshift.core.transfer import Shots
from cityshift.mapping.shots import Adapt
from cityshift.protocol.deciding import Decider
from cityshift.report.markdown import escape
from cityshift.spatial.folds import random_folds

MIN_SHOTS = 10
N_FOLDS = 5
CAVEAT = (
    "Each label was predicted from the other four fifths, and classes were weighted to their "
    "estimated shares of the map. The estimate holds for places like the labelled ones. It is too "
    "high if labels sit in clusters or were picked for being easy, and for districts without "
    "labels; it is too low for labels from `suggest`, which picks hard rows."
)


def estimate_quality(
    adapt: Adapt, decide: Decider, shots: Shots, p: Probabilities
) -> tuple[float, float, float]:
    """Cross-validated macro F1 on the shots, and its 95% bootstrap interval."""
    guessed = np.empty_like(shots.labels)
    for fold in random_folds(len(shots.rows), N_FOLDS, seed=0):
        answer = adapt(Shots(shots.rows[fold.train], shots.labels[fold.train], shots.classes))
        assert answer is not None
        guessed[fold.test] = decide(answer)[shots.rows[fold.test]]

    n_classes = len(shots.classes)
    weights = shot_weights(shots.labels, p.values.mean(axis=0, dtype=float).clip(1e-6))
    counts = confusion(shots.labels, guessed, n_classes)
    weighted = confusion(shots.labels, guessed, n_classes, weights)
    # Half a shot spread over each true class's row keeps a flawless handful from looking certain.
    drawn = np.random.default_rng(0).gamma(counts + 0.5 / n_classes, size=(1000, *counts.shape))
    replicates = macro_f1(drawn * (weighted.sum(axis=1) / drawn.sum(axis=2))[..., None])
    score, margin = float(macro_f1(weighted)), 1.96 * float(replicates.std())
    return score, max(score - margin, 0), min(score + margin, 1)


def describe_quality(
    adapt: Adapt,
    decide: Decider,
    shots: Shots,
    p: Probabilities,
    *,
    name: str,
    dataset: str,
    simulated: bool,
) -> str:
    """A few sentences of Markdown."""
    counts = dict(zip(map(escape, shots.classes), shots.counts, strict=True))
    lines = [
        f"# The map of {dataset}{' (simulated data)' if simulated else ''}",
        f"Made by `{name}` from {len(shots.rows):,} labels "
        f"({', '.join(f'class {key}: {count}' for key, count in counts.items())}).",
    ]
    if len(shots.rows) < MIN_SHOTS:
        lines.append(
            f"Its quality cannot be estimated from fewer than {MIN_SHOTS} labels. "
            "`suggest` says which rows to label."
        )
    else:
        score, low, high = estimate_quality(adapt, decide, shots, p)
        lines += [f"Estimated macro F1: **{score:.2f}** (95%: {low:.2f} to {high:.2f}).", CAVEAT]
        if missing := [key for key, count in counts.items() if not count]:
            lines.append(f"The estimate leaves out class {', '.join(missing)}, which has no label.")
    return "\n\n".join(lines) + "\n"
