"""How a site is put together and run."""
