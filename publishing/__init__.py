"""The clock and the outside world."""
