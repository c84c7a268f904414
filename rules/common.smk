# The checked config, and the helpers that every stage uses.

import json
import marshal
import os
import sys

# Jobs must run the package that lies beside these rules, even if another copy is installed.
SCRIPTS = HOME / "workflow_scripts"
sys.path.insert(0, str(SCRIPTS))
os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, [str(SCRIPTS), os.getenv("PYTHONPATH")])))

# On a full disk Python can cache half a module, and then fails to import it for good.
if workflow.is_main_process:
    for bytecode in SCRIPTS.rglob(f"*.{sys.implementation.cache_tag}.pyc"):
        try:
            marshal.loads(bytecode.read_bytes()[16:])  # past the header
        except EOFError:
            bytecode.unlink(missing_ok=True)

from cityshift.config.code import files_of, source_file
from cityshift.config.model import NAME
from cityshift.config.run import CHOSEN, resolve
from cityshift.core.errors import InputError
from cityshift.workflow.identity import FileFacts, code_hash, digest
from cityshift.config.plugins import Reference


def or_stop(function, *args):
    """Call `function`; a mistake of the user's ends the run with its message alone."""
    try:
        return function(*args)
    except InputError as error:
        sys.exit(f"cityshift: {error}")


RUN = or_stop(resolve, config)
CONFIG, DATASET = RUN.config, RUN.dataset
OUT, LOGS = f"results/{RUN.name}", f"logs/{RUN.name}"
ENV = str(HOME / "envs" / "cityshift.yaml")
FACTS = FileFacts(Path(".snakemake/cityshift"))
CHECKSUMS = {key: FACTS.checksum(path) for key, path in RUN.files.items()}
CITIES = ("source", "target")
SETTINGS = {}  # the text of each settings file, by its path
SETTINGS_OF = {}  # the path of each settings file, by its job's folder and script


def declare(folder, script, code=(), **values):
    """Give the jobs that run `script` for `folder` an identity: their settings and their code.

    The identity is the name of a small file that those jobs take as an input. Unlike `params`, it
    is still compared after a failed run, and when `.snakemake` is gone.
    """
    text = json.dumps(
        {"code": code_hash([SCRIPTS / f"{script}.py", *code]), **values}, sort_keys=True
    )
    path = os.path.normpath(f"{OUT}/{folder}/.settings/{script}-{digest(text)}.json")
    SETTINGS[path], SETTINGS_OF[folder, script] = text, path


def settings(folder, script):
    """The input that `declare` made. `folder` may hold wildcards."""
    return lambda wildcards: SETTINGS_OF[folder.format_map(wildcards), script]


def settings_under(*folders):
    return [path for (folder, _), path in SETTINGS_OF.items() if folder.split("/")[0] in folders]


def users_files(prefix):
    """Their checksums are in the settings, so their modification times must not count."""
    return lambda _: [ancient(path) for key, path in RUN.files.items() if key.startswith(prefix)]


def memory(base_mb, per_input_mb):
    """Grows with the input, and doubles with each retry."""

    def mem_mb(_, input, attempt):
        wrappers_mb = 0 if workflow.local_exec else 300  # a cluster job holds two Snakemakes too
        return int(wrappers_mb + base_mb + per_input_mb * input.size_mb) << (attempt - 1)

    return mem_mb


def minutes(per_input_mb):
    return lambda _, input, attempt: int(10 + per_input_mb * input.size_mb) << (attempt - 1)


def checksums(*prefixes):
    return {key: value for key, value in CHECKSUMS.items() if key.startswith(prefixes)}


def label_coverage():
    if IS_TABLE:
        from cityshift.readers.table.cities import label_coverage

        return label_coverage(DATASET)
    from cityshift.readers.landsat.city import label_coverage

    return label_coverage(DATASET.target.path)


def decision_inputs(method):
    """What deciding for a method needs. Only one that says `chosen` waits for a verdict."""
    verdicts = {"strategy": CHOSEN_STRATEGY, "smoothing": CHOSEN_SMOOTHING}
    chosen = {key: path for key, path in verdicts.items() if RUN.methods[method][key] == CHOSEN}
    return {"regimes": REGIMES, "aligned": TARGET_ALIGNED, **chosen}


def decision_code(method):
    strategy = RUN.methods[method]["strategy"]
    return [] if strategy == CHOSEN else files_of("strategies", strategy)


def draw_files(split):
    return [
        DRAWS.format(split=split, n=n, first=b[0], last=b[-1]) for n, b in PROTOCOL.cells(split)
    ]


def shard_files(adapter, split):
    return [
        SHARD.format(adapter=adapter, split=split, n=n, repeat=repeat)
        for n, batch in PROTOCOL.cells(split)
        for repeat in batch
    ]


def predict_files(_):
    if not CAN_MAP:
        sys.exit(f"cityshift: predict.method: {RECOMMENDED!r} is not among the methods.")
    return [*PREDICTION, *SUBMISSION_FILES, *settings_under(*UPSTREAM, "contexts", "predict")]


def reported(pattern, category, names, *suffixes):
    """Outputs that `snakemake --report` shows."""
    keys = [{"name": name, "suffix": suffix} for name in names for suffix in suffixes]
    return [report(pattern.format(**key), category=category, labels=key) for key in keys]


wildcard_constraints:
    city="source|target",
    split="official|district",
    strategy=NAME,
    adapter=NAME,
    method=NAME,
    n=r"\d+",
    fold=r"\d+",
