"""Fitting hurtboxes to a mesh, and measuring how well any hurtboxes hold it."""
