"""The write API, and the client that works on local files through it."""
