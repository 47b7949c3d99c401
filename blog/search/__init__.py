"""Search on the database's own index: FTS5 on SQLite, tsvector on PostgreSQL."""
