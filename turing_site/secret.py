"""The secret key that a site makes for itself."""

import secrets
from functools import cache
from pathlib import Path

from filelock import FileLock


@cache
def stored_secret(data_dir: Path) -> str:
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = data_dir / "secret-key"
    with FileLock(data_dir / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
