"""The `implicata` command."""

import sys

from . import _native


def main() -> None:
    """Runs the command line of this process, and exits with its code."""
    sys.exit(_native.main(["implicata", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
