import bench_database
from stock.settings.production import *  # noqa: F403

SECRET_KEY = "for a benchmark only"
ALLOWED_HOSTS = ["127.0.0.1"]
DATABASES = bench_database.DATABASES
WAGTAIL_ENABLE_UPDATE_CHECK = False
WAGTAIL_GRAVATAR_PROVIDER_URL = None
