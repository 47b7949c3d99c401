"""Many articles under one plan."""
