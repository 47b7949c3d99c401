import pytest
from playwright.sync_api import expect

from tests.blog.api.callers import Caller
from tests.factories import AUTHOR


@pytest.mark.once
def test_the_reference_works_under_the_csp_and_asks_no_other_host(new_page, live_server):
    author, page, asked = Caller(AUTHOR), new_page(), []
    page.set_default_timeout(60_000)
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/api/v1/docs")
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".modal-ux input").fill(author.token)
    page.get_by_role("button", name="Apply credentials").click()
    page.locator(".btn-done").click()

    create = page.locator(".opblock-post", has=page.locator('[data-path="/api/v1/articles"]'))
    create.locator(".opblock-summary-control").click()
    create.get_by_role("button", name="Try it out").click()
    with page.expect_response("**/api/v1/articles") as answer:
        create.get_by_role("button", name="Execute").click()
    assert answer.value.status == 201, answer.value.text()
    expect(create.locator(".live-responses-table")).to_contain_text("DRAFT", timeout=60_000)
    assert all(url.startswith((live_server.url, "data:", "blob:")) for url in asked)
