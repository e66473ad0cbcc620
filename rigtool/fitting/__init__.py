"""Fitting hurtboxes to a mesh, and measuring how well any hurtboxes hold it."""

DEFAULT_COUNT = 16
MOST_HURTBOXES = 64
DEFAULT_COVER = 0.97
"""The share of the surface to hold. The last few hundredths are tips that cost much volume."""
LEAST_COVER = 0.5
