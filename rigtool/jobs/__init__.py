"""One module for each job of the public API. Jobs return data and never print."""
