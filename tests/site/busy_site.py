"""The sites that releases left in the middle of their work, and ways to install them."""

import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

RELEASES = Path(__file__).parent.parent / "releases"
ARCHIVE = RELEASES / "0.1.0" / "busy" / "site.tar.xz"
OTHER_APPS = ("auth", "admin", "sessions", "axes", "django_tasks_database")


def unpack(folder, path=ARCHIVE):
    folder.mkdir(exist_ok=True)
    with tarfile.open(path) as archive:
        for member in archive:
            (folder / member.name).write_bytes(archive.extractfile(member).read())
    return folder


def install(site, recorded):
    """Give the site a release's database, not yet upgraded."""
    if not site.database:
        site.folder.mkdir(exist_ok=True)
        shutil.copy(recorded / "turing.sqlite3", site.folder)
        return
    with closing(sqlite3.connect(recorded / "turing.sqlite3")) as file:
        last = "SELECT MAX(name) FROM django_migrations WHERE app = 'experiments'"
        (migration,) = file.execute(last).fetchone()
    targets = [(app,) for app in OTHER_APPS] + [("experiments", migration)]
    site.python(
        "from django.core.management import call_command\n"
        f"for target in {targets}: call_command('migrate', *target, verbosity=0)"
    )
    _load_rows(recorded / "turing.sqlite3", site.database)


def _load_rows(path, url):
    import psycopg

    with closing(sqlite3.connect(path)) as source, psycopg.connect(url) as target:
        target.execute("SET TIME ZONE 'UTC'")
        listed = source.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        for (table,) in listed:
            if table.startswith(("experiments_", "django_tasks_")) or table == "auth_user":
                stored = source.execute(f"PRAGMA table_info({table})")  # No generated columns.
                columns = ", ".join(f'"{column[1]}"' for column in stored)
                rows = source.execute(f"SELECT {columns} FROM {table}")
                with target.cursor().copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
                    for row in rows:
                        copy.write_row(row)
        for table, last in source.execute("SELECT * FROM sqlite_sequence WHERE seq > 0"):
            if table.startswith("experiments_") or table == "auth_user":
                target.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last])
