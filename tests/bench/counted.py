"""Run a management command, and print how many SQL statements it sent besides BEGIN and COMMIT."""

import sys

import django
from django.core.management import call_command
from django.db import connection

count = 0


def counting(execute, sql, params, many, context):
    global count
    count += (len(params) if many else 1) * (not sql.startswith("BEGIN"))
    return execute(sql, params, many, context)


if __name__ == "__main__":
    django.setup()
    with connection.execute_wrapper(counting):
        call_command(*sys.argv[1:])
    print(f"\n{count}")
