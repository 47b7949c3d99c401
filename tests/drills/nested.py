"""Runs a drill in a pytest of its own, where it needs other source files or another disk."""

import os
import subprocess
import sys
from uuid import uuid4

from django.db import connection

from tests.processes import ROOT, database_url


def run_pytest(*arguments, root=ROOT, through=(), env=None):
    """Run it in its short form, on the same kind of database as this run but not the same one."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("PYTEST_", "DRILLS"))
    }
    if connection.vendor == "postgresql":
        inherited["DATABASE_URL"] = f"{database_url()}_{uuid4().hex[:8]}"
    options = "-q", "--tb=short", "--capture=sys", "-p", "no:cacheprovider"
    return subprocess.run(
        [*map(str, through), sys.executable, "-m", "pytest", *options, *arguments],
        cwd=root,
        env=inherited | {"PYTHONPATH": str(root)} | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=900,
    )
