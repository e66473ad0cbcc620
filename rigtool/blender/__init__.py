"""FBX and .blend files: finding Blender, converting with it, and caching the result."""
