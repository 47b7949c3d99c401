import os

from django.conf import settings
from django.core.wsgi import get_wsgi_application

from deploy import proxies

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "deploy.settings")

application = proxies.behind(settings.TRUSTED_PROXIES, get_wsgi_application())
