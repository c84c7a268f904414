"""The harness and the few-shot protocol on a study."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits
from tqdm.auto import tqdm

from cityshift.api.labels import encode
from cityshift.api.rules import StrategyLike, pins_of, strategy_settings
from cityshift.api.settings import configured
from cityshift.api.study import Study
from cityshift.config.run import CHOSEN, adapter_of, strategies_of
from cityshift.core.errors import InputError
from cityshift.harness.cells import score_cells
from cityshift.harness.smoothing import chosen_smoothing, judge_smoothing
from cityshift.harness.verdict import verdict
from cityshift.protocol.adapting import Adapter
from cityshift.protocol.deciding import decider, strategy_named
from cityshift.protocol.sampler import Sampler
from cityshift.protocol.scoring import Scores, score_draws
from cityshift.report.fewshot import fewshot_table


@threadpool_limits.wrap(1)
def shift_harness(
    study: Study,
    strategies: Mapping[str, StrategyLike] | None = None,
    *,
    known_shares: Mapping[Any, float] | None = None,
    progress: bool = True,
    **harness: Any,
) -> pd.DataFrame:
    """The verdict on `strategies` (by default those of config.yaml), as in `summary/harness`.

    Further keywords are `repeats`, `concentration` and `seed` of the config's `harness` section.
    """
    config = configured({"harness": harness})
    if strategies is None:
        named = strategies_of(config, pins_of(known_shares))
    else:
        named = {name: strategy_settings(s, known_shares) for name, s in strategies.items()}
    options = config.harness.model_dump(include={"repeats", "concentration", "seed"})
    cells = {
        name: score_cells(study.regimes, strategy_named(s), pinned=s.get("known_shares"), **options)
        for name, s in tqdm(named.items(), "strategies", disable=not progress)
    }
    return verdict(cells).rename_axis("strategy")


@threadpool_limits.wrap(1)
def evaluate_protocol(
    study: Study,
    target_labels: ArrayLike,
    adapter: str | Mapping[str, Any] | Callable[..., Any] = "cityshift",
    strategy: StrategyLike | None = None,
    smoothing: Mapping[str, Any] | str | None = None,
    *,
    known_shares: Mapping[Any, float] | None = None,
    progress: bool = True,
    **protocol: Any,
) -> pd.DataFrame:
    """One method's row for each split and n, as in `summary/fewshot`.

    `adapter` is a name, settings with a `kind`, or a `model_create` function. `strategy` defaults
    to that of the default method of the same name, or else argmax. Further keywords are those of
    the config's `protocol` section; `splits` is `["official"]` unless it is given.
    """
    name = adapter if isinstance(adapter, str) else "given"
    config = configured(
        {"protocol": {"splits": ["official"], **protocol}},
        {"methods": {name: {"adapter": name, "smoothing": smoothing}}},
        {"adapters": {name: adapter}} if isinstance(adapter, Mapping) else {},
    )
    method, given = config.methods[name].model_dump(), config.protocol
    labels = encode(target_labels, study.transfer.predicted.classes)
    xy = study.transfer.target.xy
    if len(labels.codes) != len(xy):
        raise InputError(f"target_labels has {len(labels.codes)} values for {len(xy)} target rows.")

    if strategy == CHOSEN:
        strategy = shift_harness(study, known_shares=known_shares, progress=False)[
            "chosen"
        ].idxmax()
    if smoothing == CHOSEN:
        options = config.harness.model_dump(exclude={"folds", "strength"})
        method["smoothing"] = chosen_smoothing(judge_smoothing(study.regimes, **options))
    rule = strategy_settings(strategy or method["strategy"], known_shares)
    decide = decider(rule, study.regimes.examples(), method["smoothing"], xy)
    own = {"kind": "model_create", "function": adapter}
    model = Adapter.named(own if callable(adapter) else adapter_of(config, name, name))
    context = model.prepare(study.transfer)

    drawer = Sampler(
        labels,
        xy,
        study.blocks,
        study.buffer_m,
        seed=given.seed,
        scheme=given.draws,
        eval_subsample=given.eval_subsample,
        starter_shots=given.shots,
        starter_repeats=given.repeats,
        distances=False,
    )
    results: dict[tuple[str, str], Scores] = {}
    for split in given.splits:
        draws = [drawer.draw(split, n, r) for n, batch in given.cells(split) for r in batch]
        answers = (model.answer(context, d) for d in tqdm(draws, split, disable=not progress))
        predictions = [None if p is None else decide(p) for p in answers]
        results[name, split] = score_draws(draws, predictions, labels, study.blocks)
    return fewshot_table(results, labels).assign(pinned="known_shares" in rule)
