from wagtail.fields import RichTextField
from wagtail.models import Page


class HomePage(Page):
    pass


class Article(Page):
    body = RichTextField()
