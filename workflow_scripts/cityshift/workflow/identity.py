"""Fingerprints of code and of input files, from which a job's identity is made.

This runs at every start, so it uses the standard library alone and imports no code that it hashes.
"""

import hashlib
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

_ROOT = Path(__file__).resolve().parents[2]
_IMPORT = re.compile(
    r"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+import[ \t]+(\([^)]*\)|.*)|import[ \t]+(.*))", re.MULTILINE
)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def code_hash(files: Iterable[Path]) -> str:
    """A hash of these files and of all the project's or the user's modules that they import."""
    seen, queue = set(), [file.resolve() for file in files]
    while queue:
        if (file := queue.pop()) not in seen:
            seen.add(file)
            queue += _scan(file)[1]
    return digest("".join(sorted(_scan(file)[0] for file in seen)))


def file_of(module: str) -> Path | None:
    """The source file of `file.py` or `package.module`."""
    if module.endswith(".py"):
        return Path(module) if Path(module).is_file() else None
    return _find(module, (_ROOT, *map(Path, sys.path), Path.cwd()))


@cache
def _scan(file: Path) -> tuple[str, list[Path]]:
    text = file.read_text(encoding="utf-8", errors="replace")
    return digest(text), [found for found in _imports(file, text) if found]


def _imports(file: Path, text: str) -> Iterator[Path | None]:
    nearby: tuple[Path, ...] = (file.parent, Path.cwd())
    if file.parent == _ROOT:
        nearby = (_ROOT,)
    elif file.is_relative_to(_ROOT / "cityshift") or "site-packages" in file.parts:
        nearby = ()
    for parent, names, plain in _IMPORT.findall(text):
        dots = len(parent) - len(parent.lstrip("."))
        for name in re.findall(r"(?:^|[,(])\s*([\w.*]+)", re.sub("#.*", "", names or plain)):
            module = f"{parent}.{name}".lstrip(".")
            if dots:
                roots: tuple[Path, ...] = (file.parents[dots - 1],)
            else:
                roots = (_ROOT,) if module.partition(".")[0] == "cityshift" else nearby
            yield _find(module, roots) or _find(parent.lstrip("."), roots)


@cache
def _find(module: str, roots: tuple[Path, ...]) -> Path | None:
    if not module:
        return None
    stem = module.replace(".", "/")
    candidates = (root / name for root in roots for name in (f"{stem}.py", f"{stem}/__init__.py"))
    return next((path.resolve() for path in candidates if path.is_file()), None)


class FileFacts:
    """Facts about input files, kept on disk until a file's size, times or inode change.

    A file's checksum is its identity: a touch changes nothing, and new content under an old
    modification time does not go unseen.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def checksum(self, path: str) -> str:
        """SHA-256 of a file, or of the names and checksums of a folder's files."""
        if Path(path).is_dir():
            files = sorted(file for file in Path(path).rglob("*") if file.is_file())
            listing = [(str(file.relative_to(path)), self.checksum(str(file))) for file in files]
            return hashlib.sha256(repr(listing).encode()).hexdigest()

        def compute() -> str:
            with Path(path).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()

        stat = Path(path).stat()
        return self.remember(
            [path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino], compute
        )

    def remember(self, key: Any, compute: Callable[[], str]) -> str:
        """`compute()`, or what it returned when `key` was last the same."""
        note = self.folder / digest(json.dumps(key, sort_keys=True))
        if note.exists() and (fact := note.read_text()):  # a power cut can leave it empty
            return fact
        fact = compute()
        with suppress(OSError):  # on a full disk, the first result that fails says so
            self.folder.mkdir(parents=True, exist_ok=True)
            partial = note.with_suffix(f".{os.getpid()}")
            partial.write_text(fact)
            partial.replace(note)
        return fact
