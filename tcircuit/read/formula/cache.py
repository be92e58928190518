"""Where the parser's tables are kept, since building them takes longer than all the rest of a small job.

Lark keeps them as a pickle, which is code. It rebuilds a file that is stale or broken, and does without one that it
cannot write.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path


def cache_file(package: Path) -> str | None:
    """In a folder that only this user can write, or else beside the package's bytecode, which is trusted as far.

    The package comes second because pip leaves a file there when it uninstalls, and the folder hides the next install.
    """
    name = f"formula.{sys.implementation.cache_tag}.lalr"
    if sys.platform != "win32":  # where the mode does not tell who can write
        with suppress(OSError, RuntimeError):
            folder = user_cache_path("tcircuit")
            if folder.is_absolute():
                folder.mkdir(0o700, parents=True, exist_ok=True)
                if _is_private(folder) and _is_private(folder.parent):
                    return str(folder / name)
    with suppress(OSError):
        folder = package / "__pycache__"
        folder.mkdir(exist_ok=True)
        if os.access(folder, os.W_OK):
            return str(folder / name)
    return None


def _is_private(folder: Path) -> bool:
    status = folder.stat()
    return status.st_uid == os.getuid() and not status.st_mode & 0o022
