"""Researchers see their own things and those shared with them, and nobody else sees any."""

import logging
import re

import pytest
from django.contrib import admin
from django.contrib.auth.models import User

from agp_core.files.reading import digest_of
from agp_core.files.shipped import SHIPPED_WEIGHTS
from experiments.models import Corpus, QuestionSet, Study
from experiments.sets.training import store_weights
from experiments.studies.payments import ledger
from tests.site.helpers import Run
from turing_site.logs import TokenHidingFormatter


@pytest.fixture
def private_urls(study, question_set, owner):
    """Every admin URL that names one of the owner's things, taken from the URL table itself."""
    judge = Run(study).finish().judge
    ledger.keep_approvals(study)
    corpus = Corpus.objects.create(name="own", owner=owner, alphabets=1, characters=1, drawings=1)
    others = {"judge_pk": judge.pk, "format_name": "csv", "name": judge.name, "number": 1}
    urls = []
    for thing in (study, question_set, corpus):
        values = others | {"pk": thing.pk, "object_id": thing.pk}
        for pattern in admin.site.get_model_admin(type(thing)).get_urls():
            route = re.sub(
                r"<(?:\w+:)?(\w+)>",
                lambda blank, values=values: str(values.get(blank[1], "1")),
                str(pattern.pattern),
            )
            if route != str(pattern.pattern) and pattern.name:
                urls.append(f"/admin/experiments/{thing._meta.model_name}/{route}")
    assert len(urls) > 20
    return urls


def snapshot():
    return [list(model.objects.values()) for model in (Study, QuestionSet, Corpus)]


def test_an_outsider_or_a_stranger_can_open_and_change_nothing(
    private_urls, outsider, client_of, client
):
    before = snapshot()
    for visitor in (client_of(outsider), client):
        for url in private_urls:
            for reply in (visitor.get(url), visitor.post(url, {"post": "yes"})):
                home = reply.status_code == 302 and re.fullmatch(r"/admin/(login/.*)?", reply.url)
                assert reply.status_code in (404, 405) or home, url
    assert snapshot() == before


def test_an_outsiders_lists_and_forms_name_nothing_of_others(private_urls, outsider, client_of):
    for url in ("", "experiments/study/", "experiments/study/add/", "experiments/questionset/"):
        page = client_of(outsider).get(f"/admin/{url}").text
        assert "pilot" not in page and "digits" not in page
    assert "own:" not in client_of(outsider).get("/admin/experiments/questionset/generate/").text


def test_an_outsider_cannot_build_a_study_on_anothers_set(question_set, outsider, client_of):
    asked = {"slug": "mine", "title": "T", "protocol": "agp", "recruiter": "open"}
    page = client_of(outsider).post(
        "/admin/experiments/study/add/", asked | {"chosen_sets": question_set.pk}
    )
    assert page.context["form"].errors.keys() == {"chosen_sets"}


def test_a_teammate_works_on_a_study_but_cannot_delete_or_share_it(study, teammate, client_of):
    client, url = client_of(teammate), study.get_absolute_url()
    for tab in ("", "change/", "judges/", "analytics/", "payments/", "rehearsal/"):
        assert client.get(url + tab).status_code == 200
    assert "shared_with" not in client.get(f"{url}change/").context["adminform"].form.fields
    assert client.post(f"{url}delete/", {"post": "yes"}).status_code == 403


def test_only_superusers_add_researchers_who_can_then_log_in(owner, client_of, client):
    new = {"username": "new", "password1": "a long phrase", "password2": "a long phrase"}
    assert client_of(owner).post("/admin/auth/user/add/", new).status_code == 403
    client_of(User.objects.create_superuser("root")).post("/admin/auth/user/add/", new)
    client.post("/admin/login/", {"username": "new", "password": "a long phrase"})
    assert client.get("/admin/").status_code == 200


def test_guessing_passwords_locks_that_login_and_no_other(owner, teammate, client):
    def log_in(name, password):
        return client.post("/admin/login/", {"username": name, "password": password}).status_code

    for _ in range(5):
        log_in("owner", "guess")
    assert log_in("owner", "owner's password") == 429
    assert log_in("teammate", "teammate's password") == 302


def test_pages_allow_only_the_sites_own_scripts(study, client):
    for url in ("/s/pilot/", "/admin/login/"):
        policy = client.get(url)["Content-Security-Policy"]
        assert "default-src 'self'" in policy
        assert "unsafe" not in policy


def test_the_log_hides_tokens(study):
    run = Run(study)
    record = logging.makeLogRecord(
        {"msg": "Internal Server Error: %s", "args": (f"{run.url}state",)}
    )
    (handler,) = [
        h for h in logging.getLogger().handlers if isinstance(h.formatter, TokenHidingFormatter)
    ]
    assert handler.format(record).endswith("Internal Server Error: /j/[token]/state")


@pytest.mark.django_db(transaction=True)
def test_only_a_superuser_downloads_a_backup(study, owner, client_of, empty_site, tmp_path):
    store_weights(data := SHIPPED_WEIGHTS["elastic"].read_bytes(), "a file", "mine", owner)
    assert client_of(owner).post("/admin/backup/").status_code == 403
    download = client_of(User.objects.create_superuser("root")).post("/admin/backup/")
    (tmp_path / "backup").write_bytes(download.getvalue())
    assert "studies: 1" in empty_site.run("restore", tmp_path / "backup")
    restored = empty_site.python(
        "from hashlib import sha256\n"
        "print(sha256(Weights.objects.get(owner__username='owner').data).hexdigest())"
    )
    assert digest_of(data) in restored
