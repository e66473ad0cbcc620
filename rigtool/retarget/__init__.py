"""Putting the clips of other files on a character: copied if they fit, else retargeted."""
