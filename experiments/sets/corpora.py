"""Corpora: those stored in the database, and finding any by name."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from io import BytesIO
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from agp_core.drawings.corpus import Corpus, pack_corpus, read_corpus
from agp_core.drawings.omniglot import alphabets_for
from agp_core.drawings.sources import open_corpus
from agp_core.errors import InputError
from agp_core.names import Progress, Purpose
from experiments import models
from experiments.lookup import find_path_or_stored, stored_names
from experiments.sets.naming import check_name, folded

DOWNLOADED = ("omniglot", "omniglot-all")
BUILT_IN = ("sample", *DOWNLOADED)


def check_corpus_name(name: str, *, may_replace_built_in: bool = False) -> str:
    """A corpus stored under a download's name takes its place, as a site with no network needs."""
    deliberate = may_replace_built_in and name == name.strip() and name != "sample"
    if folded(name) in BUILT_IN and not deliberate:
        raise InputError(f"“{folded(name)}” is the name of a built-in corpus. Choose another name.")
    return check_name(models.Corpus, name)


def store_corpus(
    corpus: Corpus,
    name: str,
    owner: User | None = None,
    *,
    may_replace_built_in: bool = False,
    progress: Progress | None = None,
    then: Callable[[models.Corpus], None] | None = None,
) -> models.Corpus:
    """`then` runs in the transaction that stores it, and undoes that by raising."""
    name = check_corpus_name(name, may_replace_built_in=may_replace_built_in)
    archive = pack_corpus(corpus, progress=progress)
    with transaction.atomic():
        stored = models.Corpus.objects.create(
            name=name,
            owner=owner,
            archive=archive,
            alphabets=len(corpus.alphabets),
            characters=sum(map(len, corpus.alphabets.values())),
            drawings=len(corpus),
        )
        if then:
            then(stored)
    return stored


def load_corpus(pk: int, purpose: Purpose = "questions") -> Corpus:
    stored = models.Corpus.objects.get(pk=pk)
    corpus = read_corpus(BytesIO(stored.archive), name=stored.name)
    return alphabets_for(purpose, corpus) if stored.name == "omniglot" else corpus


def open_unstored(
    spec: str, progress: Progress | None = None, *, purpose: Purpose = "questions"
) -> Corpus:
    cache = settings.DATA_DIR / "downloads"
    return open_corpus(spec, purpose=purpose, cache=cache, progress=progress)


@lru_cache(maxsize=2)
def corpus_for_job(pk: int | None, name: str, purpose: Purpose = "questions") -> Corpus:
    """The stored corpus, or else the built-in one. A worker opens it once for many jobs."""
    return load_corpus(pk, purpose) if pk else open_unstored(name, purpose=purpose)


def corpus_holding(keys: Iterable[str], pk: int | None, name: str) -> Corpus:
    """The corpus in which to look up a set's keys. In 0.1.0, `omniglot` was all 50 alphabets."""
    corpus = corpus_for_job(pk, name)
    if name == "omniglot" and not set(keys) <= set(corpus):
        return corpus_for_job(pk, name, "lookup")
    return corpus


def resolve_corpus(spec: str, purpose: Purpose = "questions") -> Corpus:
    """A built-in corpus, a folder or zip, or else a stored one. Only the last needs a database."""
    if spec in DOWNLOADED and spec in (stored := stored_names(models.Corpus)):
        return load_corpus(stored[spec], purpose)
    found = Path(spec) if spec in BUILT_IN else find_path_or_stored(models.Corpus, spec)
    if isinstance(found, Path):
        return open_unstored(spec, purpose=purpose)
    return load_corpus(found.pk)
