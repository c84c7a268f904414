"""CSV files that a spreadsheet can open without running anything in them."""

import pandas as pd

from cityshift.store import PathLike, atomic

_FORMULA = r"[\s']*[=+\-@＝＋－＠]|'*[\t\r]"  # noqa: RUF001
_NUMBER = r"-\d+(\.\d+)?([eE][+-]?\d+)?"
# A signed number runs nothing, and nor does a pair of them, which is what a pixel's id is.
_HARMLESS = rf"{_NUMBER}(_-?\d+)*"


def escape(text: pd.Series) -> pd.Series:
    """Put an apostrophe before each string that a spreadsheet would take for a formula."""
    risky = text.str.match(f"({_FORMULA})", na=False) & ~text.str.fullmatch(_HARMLESS, na=False)
    return text.mask(risky, "'" + text)


def unescape(text: pd.Series) -> pd.Series:
    """The inverse of `escape`."""
    return text.mask(text.str.match(f"'({_FORMULA})", na=False), text.str[1:])


def write_csv(path: PathLike, frame: pd.DataFrame) -> None:
    """Write `frame` without its index, as UTF-8; text in cells and headers is escaped."""
    safe = frame.copy(deep=False)
    for position, kind in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            safe.isetitem(position, escape(frame.iloc[:, position].astype("string")))
    safe.columns = pd.Index(escape(pd.Series(frame.columns, dtype="string")))
    with atomic(path) as partial:
        safe.to_csv(partial, index=False, lineterminator="\n")
