"""Carry a classifier from a labelled city to one with few labels."""
