import signal

import httpx
import pytest

from tests.commands import manage
from tests.processes import free_port, listening


@pytest.mark.once
def test_serves_pages_and_static_files_keeps_its_port_and_stops_cleanly(processes):
    port = free_port()
    with httpx.Client(base_url=processes.serve(port)) as browser:
        assert browser.get("/admin/login/").status_code == 200
        style = browser.get("/static/admin/css/base.css")
        assert style.headers["content-type"].startswith("text/css")

        second = manage("serve", "--port", port)
        assert second.code == 1
        assert "Address already in use" in second.err

        # The client's idle connection is still open, and must not keep the server up.
        (server,) = processes.started
        server.send_signal(signal.SIGTERM)
        assert server.wait(60) == 0
    assert not listening(port)


@pytest.mark.parametrize("flag", ["--port=0", "--port=65536", "--workers=0", "--threads=many"])
def test_a_bad_number_is_a_usage_error(flag):
    assert manage("serve", flag).code == 2
