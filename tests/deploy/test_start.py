import re
import signal

import httpx
import pytest

from tests.processes import free_port, listening, wait_until

pytestmark = pytest.mark.once


def test_an_empty_folder_becomes_a_live_site_and_a_second_start_changes_nothing(
    processes, tmp_path
):
    port = free_port()
    address = f"http://127.0.0.1:{port}"
    fresh = dict.fromkeys(["DATABASE_URL", "SECRET_KEY", "SIGNING_KEY", "SITE_URL"], "")
    fresh |= {"DATA_DIR": str(tmp_path / "var"), "WEB_WORKERS": "1"}

    def start():
        site = processes.start("start", "--sample", "--port", port, env=fresh)
        wait_until(lambda: site.poll() is not None or listening(port), "the site", 120)
        assert site.poll() is None, site.communicate()
        return site

    def stop(site, number):
        site.send_signal(number)
        output, errors = site.communicate(timeout=60)
        assert site.returncode == 0
        assert "Traceback" not in errors
        assert not listening(port)
        return output

    site = start()
    posts = set(re.findall(r'href="(/posts/[^"]+)"', httpx.get(address).text))
    assert posts
    assert f"{address}/posts/" in httpx.get(f"{address}/feed.xml").text
    assert httpx.get(f"{address}/healthz").json()["status"] == "ok"
    password = re.search(r"password (\S+)", stop(site, signal.SIGINT))[1]

    site = start()
    with httpx.Client(base_url=address, timeout=60) as browser:
        assert set(re.findall(r'href="(/posts/[^"]+)"', browser.get("/").text)) == posts
        token = browser.get("/admin/login/").cookies["csrftoken"]
        login = {"username": "admin", "password": password, "csrfmiddlewaretoken": token}
        assert browser.post("/admin/login/", data=login).status_code == 302
    output = stop(site, signal.SIGTERM)
    assert "password" not in output
    assert "Imported" not in output
