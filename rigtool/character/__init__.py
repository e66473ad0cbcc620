"""From a manifest and its sources to a whole character in memory, and then to its files."""
