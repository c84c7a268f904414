"""Picking up after a run that was cut short."""

import os
from collections.abc import Iterator
from pathlib import Path

from cityshift.workflow.identity import digest

# Each format's closing mark, and how far from the end of a whole file it starts.
_ENDINGS = {".parquet": (b"PAR1", 4), ".npz": (b"PK\x05\x06", 22)}


def discard_broken(results: Path) -> Iterator[Path]:
    """Delete results that lack their format's closing mark, so that they are made again.

    Jobs never leave such a file, but an interrupted copy or a power cut can.
    """
    for folder, _, names in os.walk(results):
        for name in names:
            ending = _ENDINGS.get(name[name.rfind(".") :])
            if ending and not name.startswith(".") and _is_cut_short(Path(folder, name), *ending):
                Path(folder, name).unlink()
                yield Path(folder, name)


def _is_cut_short(path: Path, mark: bytes, distance: int) -> bool:
    try:
        with path.open("rb", buffering=0) as file:
            file.seek(max(file.seek(0, os.SEEK_END) - distance, 0))
            return file.read(len(mark)) != mark
    except FileNotFoundError:  # another run is replacing it
        return False


def discard_partial(results: Path) -> None:
    """Delete the temporary files of jobs that were killed while writing."""
    for path in results.rglob(".partial-*"):
        path.unlink(missing_ok=True)


def keep_if_edited(path: Path, pristine: Path) -> Path | None:
    """Copy aside an output that the user has typed into, before a job can replace it."""
    if not path.exists() or (pristine.exists() and path.read_bytes() == pristine.read_bytes()):
        return None
    copy = path.with_stem(f"{path.stem}.edited-{digest(path.read_bytes().hex())[:8]}")
    copy.write_bytes(path.read_bytes())
    return copy
