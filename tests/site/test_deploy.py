"""What a deployment relies on: backups in rotation, and enough open files."""

import resource
import subprocess
import sys
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.utils import timezone

from experiments.models import ScheduledBackup

OLD = [f"rotating-2020-01-0{day}T030000Z.backup" for day in (1, 2, 3)]
OTHERS = ["turing-2020-01-01-0300.backup", "rotating-by-hand.backup"]


@pytest.fixture
def folder(tmp_path):
    for name in OLD + OTHERS:
        (tmp_path / name).touch()
    return tmp_path


def names_in(folder):
    return {path.name for path in folder.iterdir()}


def test_rotation_removes_only_its_own_oldest_backups(transactional_db, study, folder):
    said = call_command("backup", folder, "--keep=2")
    (new,) = names_in(folder) - {*OLD, *OTHERS}
    assert names_in(folder) == {new, OLD[-1], *OTHERS}
    assert new in said and "studies: 1" in said


def test_a_backup_that_fails_removes_none(transactional_db, folder, monkeypatch):
    def full_disk(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("experiments.operations.backup.snapshot_file", full_disk)
    with pytest.raises(CommandError, match="No space"):
        call_command("backup", folder, "--keep=1")
    assert names_in(folder) == {*OLD, *OTHERS}


def test_superusers_are_told_of_a_backup_that_failed_or_never_ran(
    transactional_db, tmp_path, client_of, owner
):
    root, folder = client_of(User.objects.create_superuser("root")), tmp_path / "missing"
    with pytest.raises(CommandError):
        call_command("backup", folder, "--keep=1")
    assert f"backup failed. {folder}" in root.get("/admin/planner/").text
    assert "backup failed" not in client_of(owner).get("/admin/").text
    folder.mkdir()
    call_command("backup", folder, "--keep=1")
    home = root.get("/admin/").text
    assert "backup was made on" in home and "backup failed" not in home
    ScheduledBackup.objects.update(made_at=timezone.now() - timedelta(days=2))
    assert "No scheduled backup has been made since" in root.get("/admin/").text


def test_a_command_raises_its_open_file_limit_as_far_as_allowed():
    most = min(2000, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    program = f"""
from resource import RLIMIT_NOFILE, getrlimit, setrlimit
from turing_site.cli import main
setrlimit(RLIMIT_NOFILE, (256, {most}))
main()
print(*getrlimit(RLIMIT_NOFILE))
"""
    printed = subprocess.check_output([sys.executable, "-c", program, "--version"], text=True)
    assert printed.endswith(f"{most} {most}\n")
