"""Keys, hosts, cookies and the content security policy."""

from urllib.parse import urlsplit

from deploy.settings.environment import SITE_URL, env, secret

SECRET_KEY = secret("SECRET_KEY")
SIGNING_KEY = secret("SIGNING_KEY")
TRUSTED_KEYS: list[str] = env.list("TRUSTED_KEYS", default=[])

_site = urlsplit(SITE_URL)
ALLOWED_HOSTS = [_site.hostname, "127.0.0.1", "localhost", *env.list("ALLOWED_HOSTS", default=[])]
CSRF_TRUSTED_ORIGINS = [f"{_site.scheme}://{_site.netloc}"]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _site.scheme == "https"

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:", "https:"],
        "media-src": ["'self'", "https:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}
