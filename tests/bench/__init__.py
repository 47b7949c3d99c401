"""`make bench`: Presstime, Wagtail and the floor, in one run. See docs/performance.md."""
