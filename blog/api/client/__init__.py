"""`pull` and `push`: an article to and from a local file. Nothing here opens a database."""
