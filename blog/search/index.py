"""Asks the database's index, and keeps of its answer what is public."""

from uuid import UUID

from django.db import connection

from blog.models import Publication
from blog.search.query import Query

MAX_RESULTS = 200
# Ranking reads each match, so of a word that is everywhere only the latest are ranked.
MAX_RANKED = 2_000

_SQLITE = """
SELECT publication_id FROM (
    SELECT rowid AS id, bm25(blog_search) AS score FROM blog_search
    WHERE blog_search MATCH %(query)s ORDER BY rowid DESC LIMIT %(ranked)s
) AS found JOIN blog_searchentry USING (id)
ORDER BY score, id DESC LIMIT %(results)s
"""
# Without MATERIALIZED, the planner would walk the whole table in id order for a rare word.
_POSTGRESQL = """
WITH found AS MATERIALIZED (SELECT id FROM blog_searchentry WHERE terms @@ %(query)s::tsquery)
SELECT publication_id FROM blog_searchentry
WHERE id = ANY (ARRAY(SELECT id FROM found ORDER BY id DESC LIMIT %(ranked)s))
ORDER BY ts_rank(terms, %(any)s::tsquery, 1) DESC, id DESC LIMIT %(results)s
"""


def find(query: Query) -> list[UUID]:
    """The ids of the public articles that match, best first."""
    if not query.parts:
        return []
    limits = {"ranked": MAX_RANKED, "results": MAX_RESULTS}
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute(_SQLITE, {"query": query.for_sqlite(), **limits})
        else:
            # Given "&" or "<->", ts_rank measures nearness alone, and ignores a title's weight.
            every = query.for_postgresql()
            either = every.replace(" & ", " | ").replace(" <-> ", " | ")
            cursor.execute(_POSTGRESQL, {"query": every, "any": either, **limits})
        ranked = [UUID(str(key)) for (key,) in cursor.fetchall()]
    public = set(Publication.objects.public().filter(pk__in=ranked).values_list("pk", flat=True))
    return [key for key in ranked if key in public]
