"""The static mirror."""
