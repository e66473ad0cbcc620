"""Scripts that run inside Blender. Installed as `rigtool.blender_scripts`."""
