"""The peak memory of this process and all that it starts, together. It needs Linux."""

import os
import resource
import threading
from pathlib import Path

INTERVAL = 0.2


def resident_bytes(root: int) -> int:
    """Pages that processes share count once for each."""
    parents, pages = {}, {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = path.read_bytes().rpartition(b")")[2].split()
        except OSError:
            continue  # It has just ended.
        process = int(path.parent.name)
        parents[process], pages[process] = int(fields[1]), int(fields[21])
    family = [root]
    for member in family:
        family += [child for child, parent in parents.items() if parent == member]
    return sum(pages.get(member, 0) for member in family) * resource.getpagesize()


class Watch(threading.Thread):
    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.peak, self.done = 0, threading.Event()

    def run(self) -> None:
        while not self.done.wait(INTERVAL):
            self.peak = max(self.peak, resident_bytes(os.getpid()))

    def megabytes(self) -> float:
        """Ends the watch. A process that peaked between two looks still counts alone."""
        self.done.set()
        self.join()
        largest = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
        return round(max(self.peak, largest) / 1e6, 1)
