"""Repairs. Each changes a loaded model in place and reports what it measured."""
