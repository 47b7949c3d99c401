"""Proves, by fetching it, that the site shows what the database says. It changes no article."""
