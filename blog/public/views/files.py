import logging

from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase

from blog.errors import describe
from blog.models import Publication
from blog.public import pages, site
from blog.public.media import file_response

logger = logging.getLogger(__name__)


def published(request: HttpRequest, name: str) -> HttpResponseBase:
    """A stored file, for as long as a public article, or the site as its logo, shows it."""
    showing = Publication.objects.public().filter(files__name=name)
    types = [*showing.values_list("files__content_type", flat=True)[:1]]
    content_type = types[0] if types else (site.current().logo_files or {}).get(name)
    if not content_type:
        raise Http404
    try:
        return file_response(name, content_type, request)
    except OSError as error:
        logger.error("Readers get 503 for media/%s: %s", name, describe(error))
        return pages.unavailable()
