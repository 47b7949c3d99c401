import bench_database
from stock import settings as stock

SECRET_KEY = stock.SECRET_KEY
ALLOWED_HOSTS = ["127.0.0.1"]
INSTALLED_APPS = [*stock.INSTALLED_APPS, "bare"]
DATABASES = bench_database.DATABASES
# No middleware, so that the view is all that a request runs.
ROOT_URLCONF = "bare.urls"
