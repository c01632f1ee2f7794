"""The `floatproof` command, as the wheel installs it."""

import os
import signal
import sys

from . import _native


def main() -> int:
    # Python's handler would only note Ctrl-C, and never get a turn to act on it.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    python = None if _has_active_environment() else sys.executable
    return _native.command(sys.argv[1:], python)


def _has_active_environment() -> bool:
    folders = filter(None, map(os.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX")))
    return any(os.path.isfile(os.path.join(it, "bin", "python")) for it in folders)


if __name__ == "__main__":
    sys.exit(main())
