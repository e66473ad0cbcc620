"""Godot's side: its names, its text files, and running the engine."""
