"""Mail to subscribers: who they are, what they get, and how it is handed to the mail server."""
