"""The entry point of `nereval` and `python -m nereval`."""

import gc
import os
import sys


def main() -> None:
    """The process is ours and short-lived, so it does without the cyclic collector and pydantic's plugins."""
    gc.disable()
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    from nereval.cli.app import run

    try:
        run(sys.argv[1:])
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
