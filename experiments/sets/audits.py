"""Auditing a stored set. It loads scikit-learn, so workers and commands run it."""

from contextlib import suppress

from agp_core.drawings.corpus import Corpus
from agp_core.errors import InputError
from agp_core.names import Progress
from agp_core.questions.audit import Audit, audit_set
from experiments import models
from experiments.sets.corpora import corpus_for_job
from experiments.sets.store import load_set


def audit_stored(
    stored: models.QuestionSet, *, corpus: Corpus | None = None, progress: Progress | None = None
) -> Audit:
    """Audit the set, and keep the result for its page and for studies' warnings."""
    audit = audit_set(load_set(stored), corpus=corpus or _corpus_of(stored), progress=progress)
    models.QuestionSet.objects.filter(pk=stored.pk).update(audit=audit.as_dict())
    return audit


def _corpus_of(stored: models.QuestionSet) -> Corpus | None:
    """The corpus that the set names, if it is at hand. An upload never starts a download."""
    name, corpora = str(stored.origin.get("corpus")), models.Corpus.objects.all()
    own = (corpora.visible_to(stored.owner) if stored.owner else corpora).filter(name=name)
    pk = own.values_list("pk", flat=True).first()
    if pk or name == "sample" or (name == "omniglot" and stored.recipe):
        with suppress(InputError):
            return corpus_for_job(pk, name)
    return None
