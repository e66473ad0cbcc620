"""Run a JSON list of commands side by side, and print what they cost as JSON.

This is a small process of its own because a child's peak memory starts at its parent's.
"""

import json
import os
import sys
import time


def main() -> None:
    commands = json.load(sys.stdin)
    to_stdout_file = (os.POSIX_SPAWN_OPEN, 1, "stdout", os.O_WRONLY | os.O_APPEND, 0)
    start = time.perf_counter()
    children = [
        os.posix_spawnp(command[0], command, os.environ, file_actions=[to_stdout_file])
        for command in commands
    ]
    ends = [os.wait4(child, 0) for child in children]
    seconds = time.perf_counter() - start
    rss_unit = 1 if sys.platform == "darwin" else 1024
    cost = {
        "exit": max((os.waitstatus_to_exitcode(status) for _, status, _ in ends), key=abs),
        "seconds": seconds,
        "cpu_seconds": sum(usage.ru_utime + usage.ru_stime for *_, usage in ends),
        "peak_mb": max(usage.ru_maxrss for *_, usage in ends) * rss_unit / 1e6,
    }
    print(json.dumps(cost))


if __name__ == "__main__":
    main()
