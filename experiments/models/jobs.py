"""Background workers, the rehearsals that they run, and the backups that a timer makes."""

from datetime import timedelta

from django.db import models
from django.utils import timezone

from experiments.models.studies import Study

HEARTBEAT = timedelta(seconds=3)


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        return self.filter(seen_at__gte=timezone.now() - 5 * HEARTBEAT)


class Worker(models.Model):
    """A running job worker or, with no queue, the process that supervises a server or workers."""

    id = models.CharField(primary_key=True, max_length=64)
    queue = models.CharField(max_length=16, blank=True)
    seen_at = models.DateTimeField()

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.id


class ScheduledBackup(models.Model):
    """The one row says how `turing backup --keep` last went."""

    OVERDUE_AFTER = timedelta(hours=36)

    made_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.error or f"Backed up at {self.made_at}"

    @property
    def overdue(self) -> bool:
        """A backup that was killed, or was never started, has left no error."""
        return not self.made_at or self.made_at < timezone.now() - self.OVERDUE_AFTER


class Rehearsal(models.Model):
    MAX_JUDGES = 2_000

    study = models.ForeignKey(Study, models.CASCADE, related_name="rehearsals")
    judges = models.PositiveIntegerField()
    accuracy = models.FloatField()
    created_at = models.DateTimeField(default=timezone.now)
    passed = models.BooleanField(null=True)
    report = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Rehearsal with {self.judges} simulated judges"
