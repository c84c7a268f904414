"""The pipeline's own code, for notebooks. The package exports these names."""
