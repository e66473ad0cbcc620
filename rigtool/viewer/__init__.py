"""Showing a character: an offline page, and a contact sheet drawn without a browser."""

VIEWS = ("side", "front", "top")
MOST_CELLS = 240
"""The pictures on one sheet."""
