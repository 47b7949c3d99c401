"""One article: its records, its lifecycle, and the pages of its editors and readers."""
