"""What long work shows, on Python's own standard error, which a notebook displays."""

import sys


def notice(text: str) -> None:
    """Logs something that the user should know."""
    # Importing it takes longer than most commands do.
    import logging

    show(None)
    logging.getLogger("implicata").warning(text)


_shown = ""


def show(line: str | None) -> None:
    """Replaces the line of progress, or removes it. A log file gets none."""
    global _shown
    is_watched = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
    if is_watched and (line or "") != _shown:
        sys.stderr.write(f"\r{line or '':<{len(_shown)}}" + ("" if line else "\r"))
        sys.stderr.flush()
        _shown = line or ""
