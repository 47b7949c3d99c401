"""The journal, and coming back from a restore."""
