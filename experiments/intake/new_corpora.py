"""An uploaded corpus is stored at once if it is small, and otherwise by a worker."""

from functools import partial
from io import SEEK_END
from typing import BinaryIO, cast

from django.contrib.auth.models import User
from django.core.files import File

from experiments.intake import files
from experiments.intake.status import Status, carry_on, held, reporting
from experiments.models import Corpus, Intake

BYTES_WITHOUT_WORKER = 500_000
"""This is about a thousand of Omniglot's drawings, or half a second's work."""


def receive_corpus(upload: files.Upload, name: str, user: User, *, deliberate: bool) -> Intake:
    """Return a running intake that keeps the file, or for a small file one that is done."""
    from experiments.sets.corpora import check_corpus_name

    name = check_corpus_name(name, may_replace_built_in=deliberate)
    options = {"may_replace_built_in": deliberate}
    with held(kind=Intake.Kind.CORPUS, name=name, owner=user, options=options) as intake:
        if upload.file.seek(0, SEEK_END) > BYTES_WITHOUT_WORKER:
            files.keep(intake, [upload])
            carry_on(intake, status=Status.RUNNING)
        else:
            _store(intake, upload)
    return intake


def make_corpus(intake: Intake) -> None:
    with files.kept(intake) as (upload,):
        _store(intake, upload)


def _store(intake: Intake, upload: files.Upload) -> None:
    from agp_core.drawings.corpus import read_corpus
    from experiments.sets.corpora import store_corpus

    upload.file.seek(0)
    named = cast(BinaryIO, File(upload.file, upload.name))  # Its suffix says what kind it is.
    corpus = read_corpus(named, name=upload.name)
    store_corpus(
        corpus,
        intake.name,
        intake.owner,
        may_replace_built_in=intake.options["may_replace_built_in"],
        progress=reporting(intake),
        then=partial(_finish, intake, corpus.note),
    )


def _finish(intake: Intake, note: str, stored: Corpus) -> None:
    outcome = f"Imported “{stored}”: {stored.drawings:,} drawings. {note}".strip()
    carry_on(intake, status=Status.DONE, options={"outcome": outcome})
