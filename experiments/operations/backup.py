"""Backups. Whatever the site runs on, a backup is one SQLite database.

It records its own migrations, so a later release migrates a copy of it and then restores that.
"""

import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import islice, repeat
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import BooleanField, CharField, ForeignKey, IntegerField, Model, TextField
from django.utils import timezone
from tqdm import tqdm

from agp_core.errors import InputError
from experiments.migrating import Migrate
from experiments.models import (
    Corpus,
    Panel,
    QuestionSet,
    Rehearsal,
    ScheduledBackup,
    Study,
    Weights,
    Worker,
)

# Aliases of the two files. A restore that replaces data has both open at once.
WRITTEN, READ = "backup-written", "backup-read"
KEPT_APPS = ("contenttypes", "auth", "admin", "experiments")
# These describe one installation, and would be untrue of another.
LOCAL = (ScheduledBackup, Worker)
ROWS_AT_ONCE = 500
SAVED_AS_READ = (BooleanField, CharField, ForeignKey, IntegerField, TextField)
# SQLite gives this database a file with no name, which goes when the process does.
TEMPORARY_DATABASE = "file:"


def back_up(path: Path) -> dict[str, int]:
    """Write one moment of the database to `path` while judges go on answering."""
    from agp_core.files.writing import replacing

    if path.exists():
        raise InputError(f"{path}: this file exists. Choose another name, or remove it first.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}.")
    try:
        file, counts = snapshot_file(path.parent)
    except DatabaseError as error:
        raise InputError(f"{path}: cannot be written ({error}).") from error
    with file, replacing(path) as out:
        Path(out.name).chmod(0o600)
        shutil.copyfileobj(file, out)
    return counts


def back_up_in_rotation(folder: Path, *, keep: int) -> tuple[Path, dict[str, int]]:
    """Add a dated backup to `folder`. Once it is whole, remove such backups but the newest few."""
    earlier = sorted(folder.glob("rotating-????-??-??T??????Z.backup"), reverse=True)
    path = folder / f"rotating-{timezone.now():%Y-%m-%dT%H%M%SZ}.backup"
    try:
        counts = back_up(path)
        for old in earlier[keep - 1 :]:
            old.unlink(missing_ok=True)
    except Exception as error:
        with suppress(DatabaseError):  # The admin then calls the backup overdue.
            ScheduledBackup.objects.update_or_create({"error": str(error) or repr(error)}, pk=1)
        raise
    ScheduledBackup(pk=1, made_at=timezone.now()).save()
    return path, counts


def snapshot_file(folder: Path | None = None) -> tuple[BinaryIO, dict[str, int]]:
    """Return a backup as an open file with no name, and the number of rows of each model."""
    with TemporaryDirectory(dir=folder, prefix="backup-") as scratch, ExitStack() as on_failure:
        file = on_failure.enter_context(Path(scratch, "draft").open("w+b"))
        with _opened(WRITTEN, file.name):
            # Removed while still empty, so that a kill leaves no copy. Windows does not allow it.
            with suppress(PermissionError):
                shutil.rmtree(scratch)
            _create_tables(WRITTEN)
            with _snapshot():
                counts = _copy(DEFAULT_DB_ALIAS, WRITTEN)
        on_failure.pop_all()
    return file, counts


def restore(path: Path, *, replace: bool = False) -> tuple[dict[str, int], Path | None]:
    """Fill the database from a backup. Returns the counts, and where earlier data was put."""
    _check_unused()
    with _opened(READ, TEMPORARY_DATABASE):  # A copy, since migrating must not change their file.
        _read_backup(path)
        _migrate_backup(path)
        earlier = _set_aside(replace)
        _check_unused()  # A server may have started meanwhile.
        return _copy(READ, DEFAULT_DB_ALIAS), earlier


def describe(counts: dict[str, int]) -> str:
    shown = {"study": "studies", "questionset": "sets", "judge": "judges", "trial": "trials"}
    return ", ".join(f"{noun}: {counts[model]:,}" for model, noun in shown.items())


def _check_unused() -> None:
    if Worker.objects.alive():
        raise InputError(
            "A server or a worker is using this database. Stop it first. "
            "If it was killed a moment ago, try again in 15 seconds."
        )


def _read_backup(path: Path) -> None:
    """Copy through SQLite, because a crashed site's latest answers are in the -wal beside it."""
    if not path.is_file():
        raise InputError(f"{path}: no such file.")
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as file:
            file.execute("SELECT 1 FROM experiments_study, django_migrations LIMIT 1")
            (verdict,) = file.execute("PRAGMA integrity_check(1)").fetchone()
            if verdict == "ok":
                _copy_pages(file)
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    if verdict != "ok":
        raise InputError(f"{path}: this is not a whole backup of this program ({verdict}).")


def _copy_pages(file: sqlite3.Connection) -> None:
    with connections[READ].wrap_database_errors:  # A full disk is not the backup's fault.
        file.backup(connections[READ].connection)


def _migrate_backup(path: Path) -> None:
    loader = MigrationLoader(connections[READ])
    replaced = {key for squashed in loader.replacements.values() for key in squashed.replaces}
    unknown = set(loader.applied_migrations) - set(loader.disk_migrations) - replaced
    if any(app in KEPT_APPS for app, _ in unknown):
        raise InputError(f"{path}: a newer release made this backup. Upgrade, then restore it.")
    # Not every app: the job queue's migrations write to the live database, whichever is named.
    for app in KEPT_APPS:
        call_command(Migrate(), app, database=READ, verbosity=0, skip_checks=True)


def _create_tables(alias: str) -> None:
    """Give an empty database the tables and the record that migrating takes seconds to leave."""
    with connections[alias].schema_editor() as editor:
        for model in apps.get_models():
            if model._meta.app_label in KEPT_APPS:
                editor.create_model(model)
    recorder = MigrationRecorder(connections[alias])
    for app, name in MigrationLoader(None).disk_migrations:
        if app in KEPT_APPS:
            recorder.record_applied(app, name)


def _set_aside(replace: bool) -> Path | None:
    if not any(model.objects.exists() for model in (User, Corpus, QuestionSet, Study, Weights)):
        return None
    if not replace:
        raise InputError(
            "This database already holds data, so nothing was restored. Restore into an empty one, "
            "or stop the server and add --replace, which backs up the present data first."
        )
    path = settings.DATA_DIR / f"before-restore-{timezone.now():%Y%m%d-%H%M%S-%f}.sqlite3"
    back_up(path)
    return path


@contextmanager
def _opened(alias: str, name: str) -> Iterator[None]:
    options = {"init_command": "PRAGMA synchronous=OFF; PRAGMA journal_mode=MEMORY"}
    sqlite = {"ENGINE": "django.db.backends.sqlite3", "NAME": name, "OPTIONS": options}
    configured = connections.configure_settings({DEFAULT_DB_ALIAS: sqlite})[DEFAULT_DB_ALIAS]
    connections[alias] = DatabaseWrapper(configured, alias)
    try:
        connections[alias].ensure_connection()
        yield
    finally:
        connections[alias].close()
        del connections[alias]


@contextmanager
def _snapshot() -> Iterator[None]:
    """A transaction that only reads. `atomic` would take SQLite's write lock from the judges."""
    if connection.vendor == "sqlite":
        connection.cursor().execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            connection.cursor().execute("ROLLBACK")
    else:
        with transaction.atomic():
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield


def _copy(source: str, target: str) -> dict[str, int]:
    """Replace all of the target's rows, or none. Sessions, locked logins and jobs start afresh."""
    everything = apps.get_models(include_auto_created=True)
    kept = [each for each in everything if each._meta.app_label in KEPT_APPS and each not in LOCAL]
    operations = connections[target].ops
    tables = connections[target].introspection.django_table_names(only_existing=True)
    with transaction.atomic(using=target), connections[target].cursor() as cursor:
        for statement in operations.sql_flush(no_style(), tables):
            cursor.execute(statement)
        counts = {model._meta.model_name or "": _copy_rows(model, source, target) for model in kept}
        for statement in operations.sequence_reset_sql(no_style(), kept):
            cursor.execute(statement)
        Rehearsal.objects.using(target).filter(passed=None).delete()
        Panel.objects.using(target).filter(result={}).delete()
        counts["questionset"] = QuestionSet.objects.using(target).count()  # Only whole sets.
    return counts


def _copy_rows(model: type[Model], source: str, target: str) -> int:
    """Copy plain values, since making an object of each row would take several times as long."""
    database, at_once = connections[target], 1 if model in (Corpus, Weights) else ROWS_AT_ONCE
    fields = [field for field in model._meta.concrete_fields if not field.generated]
    columns = ", ".join(database.ops.quote_name(str(field.column)) for field in fields)
    blanks = ", ".join(["%s"] * len(fields))
    insert = f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({blanks})"
    stored = model._base_manager.using(source).order_by("pk")
    rows = stored.values_list(*(field.attname for field in fields)).iterator(at_once)
    name, count = f"Copying {model._meta.verbose_name_plural}", stored.count()
    bar = tqdm(desc=name, total=count, unit="row", delay=1, leave=False, disable=None)
    with bar, database.cursor() as cursor:
        while batch := list(islice(rows, at_once)):
            values = map(_for_saving, fields, zip(*batch, strict=True), repeat(database))
            cursor.executemany(insert, list(zip(*values, strict=True)))
            bar.update(len(batch))
    return count


def _for_saving(field: Any, column: Sequence[Any], database: Any) -> Sequence[Any]:
    if isinstance(field, SAVED_AS_READ):
        return column
    return [field.get_db_prep_save(value, database) for value in column]
