"""Settings for reading a data set of the `table` format."""

from typing import Literal, Self

from pydantic import Field, model_validator

from cityshift.config.base import Edges, Section


class TableFile(Section):
    path: str
    crs: str | None = None
    """The coordinate system of x and y, such as EPSG:4326, or `local` for plain metres."""
    edges: Edges | None = None
    """This city's class edges, where they differ from the data set's."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark; needed only if the file's numbers leave it open."""
    encoding: str | None = None
    """The encoding of a text file; needed only if it is not Unicode or Western European."""
    sheet: str | None = None
    """The sheet of a workbook; needed only if several hold a table."""


class Columns(Section):
    id: str = "id"
    x: str = "x"
    y: str = "y"
    label: str = "label"
    year: str | None = None
    """A continuous column that `edges` cut into classes, in place of `label`."""
    group: str | None = None
    """Units, such as buildings, that no fold may split."""
    ignore: list[str] = Field(default_factory=list)
    categories: list[str] = Field(default_factory=list)
    """Features whose values are codes rather than amounts, even where they look like numbers."""
    allow: list[str] = Field(default_factory=list)
    """Features that are kept although they give the label away."""

    @model_validator(mode="after")
    def _one_role_each(self) -> Self:
        roles = [self.id, self.x, self.y, self.year or self.label]
        if len({name.strip().casefold() for name in roles}) < len(roles):
            raise ValueError("id, x, y and label (or year) must name four different columns")
        return self


class TableInput(Section):
    format: Literal["table"]
    source: TableFile
    target: TableFile
    columns: Columns = Columns()
    edges: Edges | None = None
    """Where `columns.year` is cut into classes."""
    classes: list[str] | None = Field(None, min_length=2)
    """The classes in order; with edges, their names."""
    ordered: bool | None = None
    """Whether adjacent classes are alike. None: yes for edges, `classes` or integer labels."""
    no_data: list[float] = Field([-9999.0])
    """Numbers that stand for a missing feature or year."""

    @model_validator(mode="after")
    def _classes_are_defined(self) -> Self:
        source, target = self.source.edges or self.edges, self.target.edges or self.edges
        if self.columns.year is None:
            if source or target:
                raise ValueError("edges need columns.year: the column that they cut into classes")
        elif not (source and target):
            raise ValueError("columns.year needs edges, such as edges: [1945, 1984, 2004]")
        elif len(source) != len(target):
            raise ValueError("source and target need the same number of edges")
        elif self.classes and len(self.classes) != len(source) + 1:
            raise ValueError(f"{len(source)} edges make {len(source) + 1} classes; name them all")
        if self.classes and len({name.casefold() for name in self.classes}) < len(self.classes):
            raise ValueError("classes names a class twice")
        return self
