"""Deciding by content which jobs are out of date, and telling Snakemake.

Snakemake compares file times, which copying, unpacking and checking out all change. So each job
leaves a receipt. A job is out of date if its code, settings, inputs or outputs differ from that
receipt, or if a job that makes one of its inputs is out of date. Such a job gets one more input: a
marker file that is newer than any output. Any other has its inputs marked `ancient`, which hides
their times.
"""

import json
import os
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python
from snakemake.io import ancient, unpack

from cityshift.workflow import layout
from cityshift.workflow.checksums import Checksums, digest
from cityshift.workflow.identity import SCRIPTS, code_hash
from cityshift.workflow.plan import Plan
from cityshift.workflow.receipts import Receipt, flattened

MARKER = "out_of_date"
"""The name of the marker among a job's inputs."""
_FAR_FUTURE = 2**32 - 1


@dataclass(frozen=True)
class Case:
    """One job of a rule, as the functions in that rule see it. Its wildcards are attributes."""

    wildcards: dict[str, str]
    plan: Plan | None
    """Of its data set, if it belongs to one."""

    def __getattr__(self, name: str) -> str:
        return self.wildcards[name]


@dataclass
class _Declaration:
    """What a rule says of its jobs. Any value may be a function of a `Case`."""

    inputs: tuple[Any, ...] = ()
    script: str = ""
    code: Any = ()
    forms: Any = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)


class Ledger:
    """The jobs of one run of Snakemake, and the receipts of the runs before."""

    def __init__(
        self,
        plans: Mapping[str, Plan],
        checksums: Checksums,
        *,
        deciding: bool,
        is_forcing: Callable[[], bool],
    ) -> None:
        """
        Parameters
        ----------
        deciding
            False on a cluster's node, which runs the one job that it is given.
        is_forcing
            Whether the user gave `--forcerun`, which is known only once the rules have been read.
        """
        self._plans = plans
        self._given = {path for plan in plans.values() for path in plan.files.values()}
        self.checksums = checksums
        self.replaced: list[Receipt] = []
        """The receipts of the jobs that were found to be out of date."""
        self.marker = layout.SCRATCH / f"{MARKER}-{os.getpid()}"
        self._deciding, self._is_forcing = deciding, is_forcing
        self._declared: dict[str, _Declaration] = defaultdict(_Declaration)
        self._verdicts: dict[str, bool] = {}
        self._code_hash = cache(lambda *files: code_hash(files, checksums))

    def inputs(self, name: str, /, *groups: Any, **files: Any) -> Any:
        """A rule's inputs. Like the arguments of `script`, each may be a function of a `Case`.

        Parameters
        ----------
        name
            The name of the rule's jobs, here and in `script`.
        groups
            Dicts of further named inputs.
        files
            Each is a path with wildcards or a list of them.
        """
        self._declared[name].inputs = (files, *groups)

        def for_snakemake(wildcards: Any) -> dict[str, Any]:
            job = self._case(dict(wildcards.items()))
            named = {key: self._visible(paths) for key, paths in self._inputs(name, job).items()}
            if self._deciding and not self.is_current(name, job):
                return named | {MARKER: [str(self._future_marker())]}
            if self._is_forcing():  # `ancient` would keep a forced rerun from spreading
                return named
            return {key: list(map(ancient, paths)) for key, paths in named.items()}

        return unpack(for_snakemake)

    def script(
        self, name: str, /, *, file: str = "", code: Any = (), forms: Any = None, **settings: Any
    ) -> Callable[..., str]:
        """A rule's one parameter: what its script is told of the job, as JSON.

        Parameters
        ----------
        name
            The name of the rule's jobs, as in `inputs`.
        file
            The script in workflow_scripts, without `.py`, if it has another name.
        code
            Further source files that the job runs, such as a user's strategy.
        forms
            Named paths of files that the user fills in. They are no outputs, because Snakemake
            deletes those; the job replaces them itself, and keeps any that were edited.
        settings
            Whatever else the result depends on.
        """
        declared = self._declared[name]
        declared.script, declared.code = file or name, code
        declared.forms, declared.settings = forms or {}, settings

        def order(wildcards: Any, output: Any) -> str:
            job = self._case(dict(wildcards.items()))
            return json.dumps(
                {
                    "name": name,
                    "script": declared.script,
                    "identity": self._identity(name, job),
                    "receipt": _receipt_path(name, job),
                    "snakemake": os.getpid(),
                    "foreign_code": any(map(_is_foreign, _value(declared.code, job))),
                    "wildcards": job.wildcards,
                    "input": self._inputs(name, job),
                    "output": dict(output.items()),
                    "forms": self._paths(declared.forms, job),
                    "settings": self._settings(name, job),
                }
            )

        return order

    def is_current(self, name: str, job: Case) -> bool:
        """Whether running the job, after all that it waits for, would change nothing."""
        path = _receipt_path(name, job)
        if path not in self._verdicts:
            receipt = Receipt.read(path)
            self._verdicts[path] = self._holds(receipt, name, job)
            if not self._verdicts[path]:
                self.replaced.append(receipt)
        return self._verdicts[path]

    def begin(self) -> None:
        """Backdate the marker once the jobs are chosen, since they must end after their inputs."""
        if self.marker.exists():
            os.utime(self.marker, (0, 0))

    def _case(self, wildcards: dict[str, str]) -> Case:
        return Case(wildcards, self._plans.get(wildcards.get("dataset", "")))

    def _future_marker(self) -> Path:
        if not self.marker.exists():
            self.marker.parent.mkdir(parents=True, exist_ok=True)
            self.marker.touch()
            os.utime(self.marker, (_FAR_FUTURE, _FAR_FUTURE))
        return self.marker

    def _holds(self, receipt: Receipt, name: str, job: Case) -> bool:
        inputs = set(flattened(self._inputs(name, job).values()))
        return (
            receipt.identity == self._identity(name, job)
            and inputs == set(receipt.inputs)
            and all(map(os.path.exists, receipt.forms))
            and all(
                self.checksums.of(p) == c for p, c in (receipt.inputs | receipt.outputs).items()
            )
            and all(map(self._will_stay, inputs))
        )

    def _will_stay(self, path: str) -> bool:
        """Whether this run leaves an input as it is."""
        if makers := self._makers.get(path):
            return any(self.is_current(maker.name, self._case(maker.wildcards)) for maker in makers)
        return path in self._given

    @cached_property
    def _makers(self) -> dict[str, list[Receipt]]:
        """The receipts that name each file as an output. Those of an earlier config may remain."""
        makers = defaultdict(list)
        for dataset in ("", *self._plans):
            folder = Path(layout.RESULTS, dataset, layout.RECEIPTS)
            for receipt in map(Receipt.read, folder.glob("[!.]*.json")):
                for output in receipt.outputs if receipt.name in self._declared else ():
                    makers[output].append(receipt)
        return makers

    def _inputs(self, name: str, job: Case) -> dict[str, Any]:
        groups = [self._paths(group, job) for group in self._declared[name].inputs]
        return {key: paths for group in groups for key, paths in group.items()}

    def _paths(self, paths: Any, job: Case) -> Any:
        """A pattern, or a list or dict of them, with the wildcards filled in."""
        paths = _value(paths, job)
        if isinstance(paths, str):
            return paths if paths in self._given else paths.format_map(job.wildcards)
        if isinstance(paths, Mapping):
            return {key: self._paths(each, job) for key, each in paths.items()}
        return [self._paths(each, job) for each in paths]

    def _visible(self, paths: str | list[str]) -> list[str]:
        """A user's file that is dated in the future is kept from Snakemake, which would fail."""
        return [p for p in flattened([paths]) if not (p in self._given and _is_ahead(p))]

    def _settings(self, name: str, job: Case) -> dict[str, Any]:
        settings = self._declared[name].settings
        return to_jsonable_python({key: _value(v, job) for key, v in settings.items()})

    def _identity(self, name: str, job: Case) -> str:
        declared = self._declared[name]
        code = self._code_hash(SCRIPTS / f"{declared.script}.py", *_value(declared.code, job))
        return digest([code, self._settings(name, job)])


def _value(given: Any, job: Case) -> Any:
    return given(job) if callable(given) else given


@cache
def _is_foreign(file: Path) -> bool:
    return not file.resolve().is_relative_to(SCRIPTS)


def _is_ahead(path: str) -> bool:
    return Path(path).exists() and Path(path).stat().st_mtime > time.time()


def _receipt_path(name: str, job: Case) -> str:
    others = [value for key, value in sorted(job.wildcards.items()) if key != "dataset"]
    file = f"{'+'.join([name, *others])}.json"
    return str(Path(layout.RESULTS, job.wildcards.get("dataset", ""), layout.RECEIPTS, file))
