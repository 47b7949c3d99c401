import pytest

from deploy import proxies


def seen_by_the_site(peer, **headers):
    environ = {"REMOTE_ADDR": peer, "wsgi.url_scheme": "http"}
    environ |= {f"HTTP_X_FORWARDED_{name.upper()}": value for name, value in headers.items()}
    proxies.behind(["127.0.0.1", " 10.0.0.0/24"], lambda environ, start: [])(environ, None)
    return environ["REMOTE_ADDR"], environ["wsgi.url_scheme"]


@pytest.mark.parametrize(
    ("peer", "chain", "client"),
    [
        ("127.0.0.1", "192.0.2.7", "192.0.2.7"),
        ("::ffff:127.0.0.1", "2001:DB8::1", "2001:db8::1"),
        ("127.0.0.1", "192.0.2.7, 10.0.0.5", "192.0.2.7"),
        ("127.0.0.1", "198.51.100.1, 192.0.2.7", "192.0.2.7"),
        ("127.0.0.1", "10.0.0.9, 192.0.2.7", "192.0.2.7"),
        ("127.0.0.1", "192.0.2.7, unknown", "127.0.0.1"),
        ("127.0.0.1", "", "127.0.0.1"),
        ("192.0.2.7", "198.51.100.1", "192.0.2.7"),
    ],
)
def test_the_client_is_the_first_address_that_is_no_trusted_proxy(peer, chain, client):
    assert seen_by_the_site(peer, For=chain)[0] == client


@pytest.mark.parametrize(("peer", "scheme"), [("10.0.0.5", "https"), ("192.0.2.7", "http")])
def test_only_a_trusted_proxy_can_say_that_a_request_was_secure(peer, scheme):
    assert seen_by_the_site(peer, Proto="https")[1] == scheme
