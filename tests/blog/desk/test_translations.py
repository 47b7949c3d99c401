from blog import lifecycle
from blog.models import Article
from tests.blog.desk.visitors import ARTICLES
from tests.factories import SYSTEM, draft, published, scheduled, seen
from tests.pages import queries_for


def test_a_missing_language_is_shown_and_started_from_the_original(editor):
    published(language="zh-CN")
    original = draft(translation_group="pair", body="To translate.")
    page = editor.edit(original)
    assert "zh-CN Missing Translate it" in page.texts("#group li")
    form = page.follow("Translate it")
    assert form.values["body"] == "To translate."
    form.press("save", title="译文", body="已翻译。")
    assert Article.objects.get(translation_group="pair", language="zh-CN").slug == "译文"
    assert "Missing" not in editor.edit(original).text


def test_a_translation_falls_behind_by_words_and_not_by_a_new_time(editor, time):
    original = scheduled(time.later(days=1), translation_group="pair")
    time.advance(minutes=1)
    translation = draft(translation_group="pair", language="zh-CN")
    original = lifecycle.schedule(SYSTEM, **seen(original), at=time.later(days=2))
    assert "Behind the original" not in editor.edit(translation).text

    lifecycle.save(SYSTEM, **seen(original), fields={"body": "Another sentence."})
    assert "The translation in zh-CN is behind the original." in editor.edit(original).text
    page = editor.edit(translation)
    assert "The original has changed since this translation was written." in page.text
    assert "Behind the original" not in page.press("save", body="另一句话。").text


def test_another_authors_member_is_shown_by_its_language_alone(author):
    other = draft(title="Secret", translation_group="pair")
    page = author.edit(draft(author.actor, translation_group="pair", language="zh-CN"))
    assert "en Another author has this one." in page.texts("#group li")
    assert "Secret" not in page.response.text
    assert str(other.pk) not in page.response.text


def test_the_list_shows_missing_and_behind_in_as_many_queries_at_any_size(editor, time):
    def add_groups(name):
        draft(title=f"Alone {name}", translation_group=f"alone-{name}")
        original = draft(translation_group=name)
        time.advance(minutes=1)
        draft(title=f"Behind {name}", translation_group=name, language="zh-CN")
        lifecycle.save(SYSTEM, **seen(original), fields={"body": "Another sentence."})
        return queries_for(editor.client, ARTICLES)

    published(language="zh-CN")
    assert add_groups("a") == add_groups("b")
    rows = editor.open(ARTICLES).soup.select("tr:has(.badge.warning)")
    assert {row.a.text: row.select_one(".warning").text for row in rows} == {
        "Alone a": "Missing zh-CN",
        "Alone b": "Missing zh-CN",
        "Behind a": "Behind the original",
        "Behind b": "Behind the original",
    }
