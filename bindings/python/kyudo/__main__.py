"""The `kyudo` command."""

import signal
import sys

from kyudo import _native

AGAIN = "import sys; from kyudo.__main__ import main; del sys.argv[1]; sys.exit(main())"


def main() -> int:
    # Python's own handler would defer Ctrl-C until the native call returns.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # A match identifies a build by the files in its command, so the command names the native module.
    return _native.run([sys.executable, "-P", "-c", AGAIN, _native.__file__], sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
