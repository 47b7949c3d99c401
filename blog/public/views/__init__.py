"""The readers' routes. Each starts from `Publication.objects.public()`."""
