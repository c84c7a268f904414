"""The settings of a run, checked before any job starts."""
