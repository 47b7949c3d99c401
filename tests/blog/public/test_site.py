"""What the owner sets: in the admin, and in the theme folder."""

import httpx
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from blog.public.models import Redirect
from tests.blog.public.reader import texts, values
from tests.factories import EDITOR, UserFactory, published
from tests.pages import signed_in
from tests.pictures import picture

SETTINGS = "/admin/public/sitesettings/1/change/"


@pytest.fixture
def owner(db):
    return signed_in(UserFactory(is_superuser=True))


def save(owner, *links, **fields):
    form = {"links-TOTAL_FORMS": len(links), "links-INITIAL_FORMS": 0}
    for n, link in enumerate(links):
        form |= {f"links-{n}-{name}": value for name, value in (link | {"position": n}).items()}
    return owner.post(SETTINGS, form | fields)


def test_name_description_and_navigation_reach_cached_pages_at_once(reader, owner):
    published(slug="zh", language="zh-Hans")
    assert texts(reader.page("/"), ".brand") == ["Presstime"]
    assert owner.get("/admin/public/sitesettings/", follow=True).status_code == 200
    links = [
        {"label": "Code", "url": "https://example.org/"},
        {"label": "关于", "url": "/关于/", "language": "zh_cn"},
    ]
    assert save(owner, *links, name="Tides", description="Of the sea.").status_code == 302

    home = reader.page("/")
    assert texts(home, ".brand, .standfirst") == ["Tides", "Of the sea."]
    assert texts(home, ".masthead nav a") == ["Code", "Archive", "Search"]
    assert texts(reader.page("/posts/zh/"), ".masthead nav a") == ["Code", "关于", "归档", "搜索"]
    assert reader.feed("/feed.xml").feed.title == "Tides"


def test_the_logo_is_served_until_it_is_removed(reader, owner):
    save(owner, new_logo=SimpleUploadedFile("logo.png", picture()))
    (logo,) = values(reader.page("/"), ".brand img", "src")
    assert reader.get(logo)["Content-Type"] == "image/webp"
    assert logo in owner.get(SETTINGS).text
    save(owner, remove_logo="on")
    assert not reader.page("/").select(".brand img")
    assert reader.status(logo) == 404


@pytest.mark.parametrize(
    ("name", "message"), [("logo.png", "damaged"), ("logo.txt", "must be an image")]
)
def test_a_logo_that_is_no_image_is_refused(owner, name, message):
    assert message in save(owner, new_logo=SimpleUploadedFile(name, b"words")).text


def test_a_link_cannot_be_script(owner):
    assert "Enter a path" in save(owner, {"label": "x", "url": "javascript:x()"}).text


def test_the_settings_need_their_permission(db):
    assert save(signed_in(UserFactory(rights=EDITOR)), name="Mine").status_code == 403


def test_redirects_are_added_and_deleted_in_the_admin(reader, owner):
    owner.post("/admin/public/redirect/add/", {"source": "index.xml", "target": "/feed.xml"})
    assert reader.redirect("/index.xml") == "/feed.xml"
    chosen = {"action": "delete_selected", "_selected_action": Redirect.objects.get().pk}
    owner.post("/admin/public/redirect/", chosen | {"post": "yes"})
    assert reader.status("/index.xml") == 404


@pytest.mark.once
def test_the_theme_folder_overrides_templates_and_adds_static_files(processes, data_dir):
    files = {
        "templates/public/extra_head.html": '<link rel="stylesheet" href="/static/mine.css">',
        "templates/public/article.html": '{% extends "public/article.html" %}'
        "{% block content %}{{ block.super }}<p>Thanks for reading.</p>{% endblock %}",
        "static/mine.css": ":root { --accent: teal; }",
    }
    for name, text in files.items():
        (data_dir / "theme" / name).parent.mkdir(parents=True, exist_ok=True)
        (data_dir / "theme" / name).write_text(text)
    published(slug="a", body="The text.")
    with httpx.Client(base_url=processes.serve(), timeout=60, trust_env=False) as client:
        page = client.get("/posts/a/").text
        assert all(part in page for part in ("The text.", "Thanks for reading.", "mine.css"))
        assert "teal" in client.get("/static/mine.css").text


@pytest.mark.parametrize(
    ("path", "title"), [("public/redirect", "Redirects"), ("auth/user", "Users")]
)
def test_a_list_is_headed_by_its_name(admin_client, path, title):
    assert f"<h1>{title}</h1>" in admin_client.get(f"/admin/{path}/").text
