"""A search for the settings at which a generator is caught least."""

from django.conf import settings
from django.db import models
from django.urls import reverse

from experiments.models.stimuli import Corpus


class Search(models.Model):
    """It goes on until it has a `result`, or an `error` that says why it stopped."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    # With no row, the corpus is built in or was deleted.
    corpus = models.ForeignKey(Corpus, models.SET_NULL, null=True, related_name="+")
    corpus_name = models.CharField(max_length=100)
    recipe = models.JSONField()
    ranges = models.JSONField()
    budget = models.PositiveIntegerField()
    rounds = models.JSONField(default=list)
    result = models.JSONField(default=dict)
    plot = models.BinaryField(default=b"")
    error = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = "searches"

    def __str__(self) -> str:
        return f"Tuning {self.recipe['generator']}"

    def get_absolute_url(self) -> str:
        return reverse("admin:tuning", args=[self.pk])
