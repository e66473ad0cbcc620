"""What a game takes to use baked data. Installed as `rigtool.runtime`."""
