"""The `.rig.toml` file: its keys, reading it, and drafting one."""
