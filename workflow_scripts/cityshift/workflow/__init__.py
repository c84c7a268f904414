"""What the rules and the command line need: paths, identities and the console."""
