"""The public side as a static site."""
