"""The files that a build writes for a server: the SKEL container and the JSON beside it."""
