"""Writing a config for two files, as `cityshift init SOURCE TARGET` does."""
