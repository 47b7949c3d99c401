"""Run a command, and print its seconds and peak megabytes.

A child's peak counts the memory of the process that started it, so a small one does.
"""

import os
import sys
import time

if __name__ == "__main__":
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
    print(f"\n{time.perf_counter() - started} {usage.ru_maxrss / 1024}")
    sys.exit(os.waitstatus_to_exitcode(status))
