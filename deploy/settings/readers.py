"""The public side and its page cache."""
