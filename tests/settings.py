"""The real settings, on a scratch DATA_DIR and a test database that other processes can open."""

import atexit
import os
import shutil
import tempfile

_scratch = tempfile.mkdtemp(prefix="presstime-test-")
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)
os.environ["DATA_DIR"] = _scratch

from deploy.settings import *  # noqa: E402
from deploy.settings import DATABASES  # noqa: E402

_database = DATABASES["default"]
_database["CONN_MAX_AGE"] = 0
if _database["ENGINE"].endswith("sqlite3"):
    _database["TEST"] = {"NAME": f"{_scratch}/test.sqlite3"}
    _database["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"

# Or each new test client would list every static file. Real processes still do.
WHITENOISE_AUTOREFRESH = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
