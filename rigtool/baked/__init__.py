"""What a build bakes for the server: the .bin, the JSON beside it, and their readers."""
