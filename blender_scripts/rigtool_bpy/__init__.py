"""What the scripts and rigtool's converter share. It needs only Blender's own Python, 4.2 on."""


class Refusal(Exception):
    """Input that can't be used. The message gives the cause and the fix."""
