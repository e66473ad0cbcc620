"""The glTF container: JSON, buffers and accessors, with no notion of a character."""
