"""Schedule the articles in a JSON file, as of last week, for a time that has now passed."""

import json
import sys
from datetime import timedelta
from pathlib import Path
from unittest import mock

import django
from django.apps import apps
from django.db import transaction
from django.utils import timezone

django.setup()
home, due = apps.get_model("home.HomePage").objects.get(), timezone.now() - timedelta(days=1)
last_week = due - timedelta(days=6)
with mock.patch.object(timezone, "now", return_value=last_week), transaction.atomic():
    for fields in json.loads(Path(sys.argv[1]).read_text()):
        own = {name: fields[name] for name in ("title", "slug", "body")}
        page = apps.get_model("home.Article")(live=False, go_live_at=due, **own)
        home.add_child(instance=page).save_revision().publish()
