"""The entry point of `nereval` and `python -m nereval`."""

import gc
import os
import signal
import sys

_INTERRUPTED = 130
_ONLY_PRINTING = {"-h", "--help", "--version", "--show-completion"}


def main() -> None:
    """The process is ours and short-lived, so it does without the cyclic collector and pydantic's plugins."""
    gc.disable()
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    _stand_in_for_closed_streams()
    if hasattr(signal, "SIGPIPE") and (_ONLY_PRINTING.intersection(sys.argv) or sys.argv[1:2] == ["explain"]):
        # Typer would answer a closed pipe with status 1, which here means a failed gate.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        from nereval.cli.app import run

        run(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    finally:
        gc.freeze()


def _stand_in_for_closed_streams() -> None:
    """Python gives None for a stream that the shell closed. Writing to standard output must still fail."""
    if sys.stdin is None:
        sys.stdin = os.fdopen(os.open(os.devnull, os.O_RDONLY))
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")


if __name__ == "__main__":
    main()
