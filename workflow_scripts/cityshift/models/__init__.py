"""The source model, and the small models that adapters are made of."""
