"""Settings that turn the labels in a user's files into the classes to be mapped."""

from collections import Counter
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from cityshift.config.base import Edges, Section


def as_list(value: Any) -> Any:
    """Let one entry stand for a list of one."""
    return value if isinstance(value, list | tuple) else [value]


LabelList = Annotated[list[str], BeforeValidator(as_list)]


class Legend(Section):
    merge: dict[str, Annotated[LabelList, Field(min_length=1)]] = {}
    """Each new class, and the labels that it replaces."""
    leave_out: LabelList = []
    """Labels whose rows count as unlabelled."""

    @model_validator(mode="after")
    def _one_fate_each(self) -> Self:
        fates = [{name, *labels} for name, labels in self.merge.items()] + [set(self.leave_out)]
        counts = Counter(label for fate in fates for label in {text.casefold() for text in fate})
        if twice := sorted(label for label, count in counts.items() if count > 1):
            raise ValueError(
                f"merge and leave_out name {', '.join(twice)} twice; a label can become one class, "
                "or be left out, and a new class cannot be named as another's label"
            )
        return self

    def check_no_edges(self, edges: Any) -> None:
        """Classes that are cut from years are merged by removing the edge between them."""
        if edges and (self.merge or self.leave_out):
            raise ValueError(
                "merge and leave_out do not go with edges; to merge two classes, remove their edge"
            )


class ClassSettings(Legend):
    """How the `table` and the `raster` format come by their classes."""

    edges: Edges | None = None
    """Where years are cut into classes."""
    classes: list[str] | None = Field(None, min_length=2)
    """The classes in order; with edges, their names."""
    ordered: bool | None = None
    """Whether adjacent classes are alike. None leaves it to the format."""
    no_data: list[float] = [-9999.0]
    """Numbers that stand for a missing feature, label or year."""
    unknown_years: list[float] = []
    """Years that stand for "unknown". In a feature they are ordinary numbers."""

    def check_classes(self, edge_counts: set[int]) -> None:
        """Refuse settings that disagree on the classes, given the cities' numbers of edges."""
        if len(edge_counts) > 1:
            raise ValueError("source and target need the same number of edges")
        [count] = edge_counts
        self.check_no_edges(count)
        if count and self.classes and len(self.classes) != count + 1:
            raise ValueError(f"{count} edges make {count + 1} classes; name them all")
        if self.classes and len({name.casefold() for name in self.classes}) < len(self.classes):
            raise ValueError("classes names a class twice")
