"""Convex sets from support lines."""
