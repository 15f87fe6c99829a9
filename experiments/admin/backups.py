"""Downloading a backup."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, HttpRequest
from django.urls import path
from django.utils import timezone
from django.views.decorators.http import require_POST

from experiments.admin.pages import file_download, researcher
from experiments.operations.backup import back_up


@require_POST
def backup(request: HttpRequest) -> FileResponse:
    if not researcher(request).is_superuser:
        raise PermissionDenied
    return file_download(f"turing-{timezone.localtime():%Y-%m-%d-%H%M}.backup", _write)


def _write(out: BinaryIO) -> None:
    with TemporaryDirectory(dir=settings.DATA_DIR) as scratch:
        back_up(file := Path(scratch, "backup"))
        with file.open("rb") as written:
            shutil.copyfileobj(written, out)


urls = [path("backup/", backup, name="backup")]
