"""What the researcher's own pages share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db import IntegrityError
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import slugify

from agp_core.errors import InputError
from experiments.models import QuestionSet, Study
from experiments.spooling import Writer, spool
from experiments.trials import TYPES, type_of


def page(request: HttpRequest, template: str, title: str, **context: Any) -> HttpResponse:
    return render(request, template, admin.site.each_context(request) | {"title": title} | context)


def researcher(request: HttpRequest) -> User:
    return cast(User, request.user)


def visible_set(request: HttpRequest, pk: int) -> QuestionSet:
    return get_object_or_404(QuestionSet.objects.visible_to(request.user), pk=pk)


def visible_study(request: HttpRequest, pk: int, *, results: str | None = None) -> Study:
    """With `results`, only a study whose trial type has that page is found."""
    types = [name for name, each in TYPES.items() if results in (None, each.results)]
    return get_object_or_404(Study.objects.visible_to(request.user), pk=pk, trial_type__in=types)


def study_page(request: HttpRequest, study: Study, tab: str, **context: Any) -> HttpResponse:
    context |= {"study": study, "trial_type": type_of(study), "tab": tab}
    return page(request, f"admin/study/{tab}.html", study.title, **context)


def form_page(request: HttpRequest, form: Any, title: str, *, lead: str, go: str) -> HttpResponse:
    """Show a form until it is valid, and then go to whatever its `start` makes."""
    if form.is_valid():
        with refusals_on(form):
            return redirect(form.start())
    return page(request, "admin/form.html", title, form=form, lead=lead, go=go)


def file_download(name: str, write: Writer) -> FileResponse:
    return FileResponse(spool(write), as_attachment=True, filename=name)


def set_download(stored: QuestionSet, ending: str, write: Writer) -> FileResponse:
    return file_download(f"{slugify(stored.name, allow_unicode=True) or 'set'}{ending}.zip", write)


@contextmanager
def refusals_on(form: forms.BaseForm) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        for problem in error.summary:
            form.add_error(None, problem)
    except IntegrityError:
        form.add_error(
            None, "That name was taken a moment ago, perhaps by a second click of yours."
        )


@contextmanager
def refusals_as_messages(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        for problem in error.summary:
            messages.error(request, problem)
