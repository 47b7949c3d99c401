"""The desk's pages. `blog.desk.admin` routes to them."""
