"""Thin declarations of the `support.*` nodes."""
