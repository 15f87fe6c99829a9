"""What colleagues can pass on, and what deleting a thing or a researcher leaves behind."""

import io
from functools import cache

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command

from agp_core.drawings.corpus import pack_corpus
from agp_core.questions.values import Recipe
from experiments.models import Corpus, QuestionSet, Study, Weights
from experiments.sets.corpora import resolve_corpus, store_corpus
from experiments.sets.generation import start_generating
from experiments.sets.store import store_set
from experiments.studies.lifecycle import create_study
from tests.site.forms import Tab
from tests.site.helpers import generated, small_corpus, try_join

USERS, CORPORA = "/admin/auth/user/", "/admin/experiments/corpus/"


@pytest.fixture
def root(db):
    return User.objects.create_superuser("root")


def design(client, study):
    return Tab(client, f"{study.get_absolute_url()}change/")


def copy(client, study, slug="copy"):
    return client.post(f"{study.get_absolute_url()}copy/", {"slug": slug})


def test_a_colleague_cannot_copy_sets_that_the_study_only_lends(study, teammate, client_of):
    assert "“digits” is not shared with you" in copy(client_of(teammate), study).text
    assert Study.objects.count() == 1


@pytest.mark.parametrize("kind", ["practice", "control"])
def test_practice_and_control_sets_are_only_lent_too(
    make_study, make_set, question_set, teammate, client_of, kind
):
    study = make_study(**{f"{kind}_set": make_set("extra", seed=5), f"{kind}_trials": 1})
    for thing in (study, question_set):
        thing.shared_with.add(teammate)
    assert "“extra” is not shared with you" in copy(client_of(teammate), study).text


def test_a_copy_is_shared_only_with_those_who_have_its_sets(
    study, question_set, teammate, outsider, client_of
):
    question_set.shared_with.add(teammate)
    copy(client := client_of(teammate), study)
    mine = Study.objects.get(slug="copy", owner=teammate)
    refused = design(client, mine).save(shared_with=[outsider.pk])
    assert "not shared with outsider, and only owner can" in refused.text
    assert not mine.shared_with.exists()
    question_set.shared_with.add(outsider)
    design(client, mine).save(shared_with=[outsider.pk])
    assert mine.shared_with.get() == outsider


def test_a_copy_made_before_the_unsharing_cannot_be_previewed_or_opened(
    study, question_set, teammate, client_of
):
    question_set.shared_with.add(teammate)
    copy(client := client_of(teammate), study)
    question_set.shared_with.clear()
    mine = Study.objects.get(slug="copy")
    page = client.post(f"{mine.get_absolute_url()}open/", follow=True)
    assert "not shared with you" in page.text and mine.test_key not in page.text
    assert Study.objects.get(slug="copy").status == "draft"


def test_a_colleague_cannot_bring_a_third_persons_set_into_a_shared_study(
    make_study, teammate, outsider, client_of
):
    study, theirs = make_study(draft=True), store_set(generated(questions=2, seed=1), "x", outsider)
    for thing in (study, theirs):
        thing.shared_with.add(teammate)
    refused = design(client_of(teammate), study).save(chosen_sets=[theirs.pk])
    assert "not shared with owner" in refused.text
    assert study.sets.get().name == "digits"


def test_an_owner_shares_and_a_colleague_opens_a_study_of_private_sets(
    make_study, owner, teammate, client_of
):
    study = make_study(draft=True)
    design(client_of(owner), study).save(shared_with=[teammate.pk])
    client_of(teammate).post(f"{study.get_absolute_url()}open/")
    assert Study.objects.get().status == "open"


def test_a_study_handed_over_by_command_can_be_opened_and_copied(owner, client_of):
    store_set(generated(questions=2, seed=0), "nobody's")
    call_command("create_study", "pilot", "--set=nobody's", owner="owner")
    client_of(owner).post(f"{Study.objects.get().get_absolute_url()}open/")
    copy(client_of(owner), Study.objects.get(status="open"))
    assert Study.objects.filter(owner=owner).count() == 2


def test_a_refused_delete_names_only_what_the_person_may_see(owner, teammate, client_of):
    corpus = store_corpus(small_corpus(), "own", owner)
    for name, maker in (("mine", owner), ("secret plan", teammate)):
        start_generating(name, corpus, Recipe(seed=0, generator="affine", questions=1), maker)
    page = client_of(owner).post(f"{CORPORA}{corpus.pk}/delete/", {"post": "yes"}).text
    assert "“mine”, 1 that teammate has not shared with you" in page
    assert "secret plan" not in page and Corpus.objects.exists()


@pytest.mark.parametrize("right", ["is_superuser", "is_active"])
def test_the_last_superuser_stays_one(root, owner, client_of, right):
    User.objects.create_superuser("retired", is_active=False)
    url = f"{USERS}{root.pk}/change/"
    assert "last active superuser" in Tab(client_of(root), url).save(**{right: False}).text
    assert User.objects.filter(pk=root.pk, **{right: True}).exists()
    Tab(client_of(root), f"{USERS}{owner.pk}/change/").save(is_superuser=True)
    Tab(client_of(root), url).save(**{right: False})
    assert User.objects.filter(pk=root.pk, **{right: False}).exists()


def test_superusers_cannot_delete_themselves(root, client_of):
    def delete():
        return client_of(root).post(f"{USERS}{root.pk}/delete/", {"post": "yes"}).text

    assert "last active superuser" in delete()
    User.objects.create_superuser("second")
    assert "Another superuser must" in delete()


def test_a_deleted_researchers_things_go_to_the_superuser_who_can_hand_them_on(
    study, owner, teammate, root, client_of
):
    store_corpus(small_corpus(), "own", owner)
    Weights.objects.create(name="own", owner=owner)
    client, url = client_of(root), f"{USERS}{owner.pk}/delete/"
    assert "corpora (1), question sets (1), studies (1), weights (1)" in client.get(url).text
    client.post(url, {"post": "yes"})
    assert {model.objects.get().owner for model in (Corpus, QuestionSet, Study, Weights)} == {root}
    Tab(client, f"{QuestionSet.objects.get().get_absolute_url()}change/").save(owner=teammate.pk)
    design(client, study).save(owner=teammate.pk)
    assert Study.objects.get().owner == QuestionSet.objects.get().owner == teammate


@pytest.mark.parametrize("change", ["delete", "is_active", "is_superuser", "email"])
def test_a_researcher_who_loses_a_study_loses_its_links(
    study, make_study, teammate, root, client_of, change
):
    studies = study, make_study("other")
    User.objects.filter(pk=teammate.pk).update(is_superuser=change == "is_superuser")
    if change == "delete":
        client_of(root).post(f"{USERS}{teammate.pk}/delete/", {"post": "yes"})
    else:
        edit = {change: "new@example.org" if change == "email" else False}
        Tab(client_of(root), f"{USERS}{teammate.pk}/change/").save(**edit)
    revoked = [
        it.slug for it in studies if try_join(it, f"?preview={it.test_key}").status_code == 403
    ]
    assert revoked == {"is_superuser": ["other"], "email": []}.get(change, ["pilot"])


def test_only_superusers_change_an_owner(owner, teammate, question_set, client_of):
    study = create_study("pilot", [question_set], owner=owner)
    design(client_of(owner), study).save(owner=teammate.pk)
    assert Study.objects.get().owner == owner


@cache
def packed_corpus():
    return pack_corpus(small_corpus())


def upload_corpus(client, file_name, name=""):
    file = io.BytesIO(packed_corpus())
    file.name = file_name
    return client.post(f"{CORPORA}add/", {"file": file, "name": name})


@pytest.mark.parametrize(
    "stem", ["omniglot", "omniglot ", "Omniglot", "OMNIGLOT-all", "\uff4fmniglot", "Sample"]
)
def test_no_upload_takes_a_built_in_name_by_accident(owner, root, client_of, stem):
    for user, typed in ((owner, ""), (owner, stem), (root, "")):
        assert "built-in corpus" in upload_corpus(client_of(user), f"{stem}.zip", typed).text
    assert not Corpus.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_a_superuser_can_store_omniglot_for_a_site_with_no_network(root, client_of, tmp_path):
    upload_corpus(client_of(root), "copy.zip", "omniglot-all")
    assert len(resolve_corpus("omniglot-all")) == len(small_corpus())
    (tmp_path / "omniglot .zip").write_bytes(packed_corpus())
    with pytest.raises(CommandError, match="built-in corpus"):
        call_command("import_corpus", tmp_path / "omniglot .zip")
