"""Attenuation that depends on energy."""
