"""The `finwake` command."""

import signal
import sys
from contextlib import suppress

from . import _core
from ._learning import load_learners


def main() -> int:
    native = _core.main
    # Loading libtorch takes seconds. Without it, `_core` does what it can, and says how to get the rest.
    if set(sys.argv[1:]) & set(_core.LEARNERS_COMMANDS):
        with suppress(ImportError):
            load_learners()
            from . import _learn

            native = _learn.main
    # The command catches Ctrl-C itself. Python's handler would add a traceback once it had finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return native(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
