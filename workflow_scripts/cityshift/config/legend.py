"""Settings that turn the labels in a user's files into the classes to be mapped."""

from collections import Counter
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from cityshift.config.base import Section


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
