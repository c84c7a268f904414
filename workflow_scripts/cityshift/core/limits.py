"""The sizes past which input is refused. They lie well above real use; see docs/inputs.md."""

MAX_ROWS = 5_000_000
"""Rows of one city's table, or of a label file."""
MAX_POLYGONS = 2_000_000
"""Polygons of one city, each of which takes about 2 kB while it is measured."""
MAX_LAYER_BYTES = 1_500_000_000
"""The shapes and attributes of a vector layer, as they are read."""
MAX_FEATURES = 2_000
"""Feature columns, counted after text categories have become indicators."""
MAX_COLUMNS = MAX_FEATURES + 100
"""Columns that are read from a file."""
MAX_CELLS = 250_000_000
"""Rows times columns of one table: 1 GB as float32."""
MAX_CLASSES = 50
MAX_CATEGORIES = 100
"""Different values of one text feature."""
MAX_SHOTS = 100_000
"""Labelled target rows that an adapter is given at once."""
MAX_GRID_CELLS = 25_000_000
"""Cells of a raster: a square of 150 km at 30 m."""
MAX_WORKBOOK_BYTES = 500_000_000
"""The unpacked size of a workbook, whose sheet has to be held in memory whole."""
MAX_UNPACKED_BYTES = 4_000_000_000
"""The size of a text or Parquet file in a zip, which is unpacked to be read."""
MAX_SHEET_CELLS = 50_000_000
"""Cells of the rectangle around all that is on a sheet. The empty ones take memory too."""
