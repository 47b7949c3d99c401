import re

from django.http import HttpRequest, HttpResponse
from django.utils.http import urlencode

from blog.models import Publication
from blog.public import site
from blog.public.listings import PAGE_SIZE
from blog.public.pages import render_page
from blog.public.views.lists import ENTRY_FIELDS, entry
from blog.rendering.prose import text_of
from blog.search import excerpts, index
from blog.search.query import MAX_LENGTH, Query


def results(request: HttpRequest) -> HttpResponse:
    text = request.GET.get("q", "").replace("\x00", "").strip()[:MAX_LENGTH]
    page, language = request.GET.get("page", ""), request.GET.get("lang")
    number = int(page) if re.fullmatch(r"[1-9][0-9]{0,3}", page) else 1
    if language not in site.current().languages:
        language = None

    query = Query.parse(text)
    found = index.find(query)
    shown = found[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
    posts = Publication.objects.public().only(*ENTRY_FIELDS, "summary", "html").in_bulk(shown)

    def link(to: int) -> str:
        return "/search/?" + urlencode({"q": text, "page": str(to), "lang": language or ""})

    context = {
        "noindex": True,
        "query": text,
        "count": len(found),
        "is_capped": len(found) >= index.MAX_RESULTS,
        "entries": [
            entry(post)
            | {
                "title": excerpts.highlight(post.title, query),
                "excerpt": excerpts.excerpt(f"{post.summary} {text_of(post.html)}", query),
            }
            for post in (posts[key] for key in shown if key in posts)
        ],
        "number": number,
        "previous_page": link(number - 1) if number > 1 else "",
        "next_page": link(number + 1) if len(found) > number * PAGE_SIZE else "",
    }
    return render_page(request, "public/search.html", context, language=language)
