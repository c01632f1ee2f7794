"""The work of the pytest plugin."""
