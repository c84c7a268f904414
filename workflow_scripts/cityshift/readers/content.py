"""Files that stand where the data should be, but do not hold it."""

from pathlib import Path

from cityshift.core.errors import InputError

_LFS_POINTER = b"version https://git-lfs"


def check_has_content(path: Path) -> None:
    with path.open("rb") as stream:
        start = stream.read(len(_LFS_POINTER))
    if not start:
        raise InputError(f"{path} is empty. Export or download it again.")
    if start == _LFS_POINTER:
        raise InputError(
            f"{path} is a Git LFS pointer, not the data. Fetch it with `git lfs pull`."
        )
