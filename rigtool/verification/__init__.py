"""Playing built characters in real Godot, and comparing its bones with the baked data."""
