"""Management commands, run in the test's own process."""

import io
import json
from dataclasses import dataclass

from django.core.management import CommandError, call_command


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def manage(*args):
    out, err, code = io.StringIO(), io.StringIO(), 0
    try:
        call_command(*map(str, args), stdout=out, stderr=err)
    except SystemExit as stop:
        code = stop.code
    except CommandError as error:
        # Only the shell's parser turns a bad flag into exit code 2.
        code = 2 if str(error).startswith("Error: ") else error.returncode
        err.write(str(error))
    return Ran(code, out.getvalue(), err.getvalue())
