"""Analyses of a finished fit: how well it is known, and how well it explains the data."""
