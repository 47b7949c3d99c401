"""A site in one verified file, and back again."""
