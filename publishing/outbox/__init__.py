"""What follows a public change."""
