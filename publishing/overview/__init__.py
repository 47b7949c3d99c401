"""The admin's dashboard and calendar."""
