"""Make site.tar.xz: a site with a study of every protocol, and each kind of file that users keep.

    python tests/releases/0.2.0/make.py

It runs only on release 0.2.0. This script gives every answer, and makes every stroke and film.
The archive holds the database, a backup, the files, and in `recorded.json` what they all held.
"""

import json
import os
import random
import shutil
import sys
import tarfile
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import django

HERE, SCRATCH = Path(__file__).parent, TemporaryDirectory()
OUT = Path(SCRATCH.name, "out")
if version("visual-turing-test") != HERE.name:
    sys.exit(f"Install release {HERE.name} first, with `make setup`.")
sys.path.insert(0, str(HERE.parents[2]))
os.environ["DJANGO_SETTINGS_MODULE"] = "turing_site.settings"
os.environ |= {"TURING_DATA_DIR": SCRATCH.name, "TURING_DATABASE_URL": ""}
django.setup()

# ruff: noqa: E402
import numpy as np
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.utils import timezone

from agp_core.bpl.library import read_library
from agp_core.drawings.corpus import pack_corpus
from agp_core.drawings.recordings import write_recording
from agp_core.files.images import encode_png
from agp_core.files.weights import read_weights
from experiments.models import Judge, Response, Study
from experiments.studies.questionnaires.answers import simulated_answers
from experiments.studies.questionnaires.items import Item
from experiments.studies.quiz import right_choices
from experiments.trials import PROTOCOLS, type_of
from tests.core.films import film_files, zipped
from tests.core.trained import part_of_sample
from tests.site.helpers import work
from tests.site.holdings import contents, figures, holdings, turing

OWNED = "--owner=grace"
rng = random.Random(0)
web, admin = Client(HTTP_HOST="127.0.0.1"), Client(HTTP_HOST="127.0.0.1")


def post(url, **body):
    reply = web.post(url, body, content_type="application/json")
    assert reply.status_code == 200, reply.content
    return reply.json()


def press(page, **form):
    reply = admin.post(f"/admin/{page}/", form)
    assert reply.status_code == 302, reply.text


def upload(name, data):
    return SimpleUploadedFile(name, data)


def scratch(name, files):
    (path := Path(SCRATCH.name, name)).write_bytes(zipped(files).getvalue())
    return path


def zigzags():
    """Pen recordings of eight characters, which rest at each corner."""
    noise = np.random.default_rng(0)
    return {
        f"pens/character{character}/{writer}.txt": write_recording(
            [np.c_[(shape + noise.normal(0, 3, (5, 2))).repeat(2, axis=0), 400 * np.arange(10)]]
        )
        for character, shape in enumerate(noise.uniform(15, 90, (8, 5, 2)))
        for writer in range(10)
    }


def generate(name, seed, *flags, corpus="sample"):
    recipe = [f"--corpus={corpus}", f"--name={name}", f"--seed={seed}", "--workers=1", OWNED]
    turing("generate", *recipe, *flags)


def make_sets():
    small = part_of_sample({"Tilted": "Tilted", "Turned": "Turned"}, slice(6), slice(4))
    (corpus := Path(SCRATCH.name, "small.zip")).write_bytes(pack_corpus(small))
    turing("import_corpus", corpus, "--name=small", OWNED)
    tiny, pens = ["--set-size=1", "--look=skeleton"], scratch("pens.zip", zigzags())
    generate("rivals", 1, *tiny, "--questions=8", "--generator=affine", "--generator=human")
    generate("digits", 2, *tiny, "--questions=8", "--generator=affine")
    generate("weak", 3, *tiny, "--questions=1", "--generator=affine")
    generate("letters", 4, "--task=matching", "--questions=4", "--ways=3", corpus="small")
    generate(
        "pens", 5, *tiny[:1], "--questions=3", "--task=exemplars", "--generator=human", corpus=pens
    )
    turing("import_set", scratch("gifs.zip", film_files(2)), "--name=gifs", OWNED)
    pngs = [encode_png(~small.drawing(key)) for key in small]
    words = {f"q{n}/{side}/1.png": pngs.pop() for n in (1, 2) for side in ("human", "machine")}
    words |= {"q1/prompt.txt": "Größe".encode(), "q2/prompt.txt": "字".encode()}
    turing("import_set", scratch("words.zip", words), "--name=words", OWNED)
    turing("audit", "digits")
    folders = {
        field: upload(f"{field}.zip", zipped({f"{n}.png": pngs.pop() for n in range(4)}).getvalue())
        for field in ("human", "machine_1")
    }
    press("experiments/questionset/folders", name="waiting", **folders)
    turing("train_bpl", pens)
    turing("train_bpl", pens, "--out", OUT / "library.npz")


def make_the_rest():
    weights = OUT / "elastic.safetensors"
    turing("train", "elastic", "--corpus=small", "--options", '{"steps": 2}', "--out", weights)
    press("experiments/weights/upload", file=upload(weights.name, weights.read_bytes()))
    search = {"generator": "affine", "ranges": "spread=0:1", "corpus": "small", "budget": 4}
    press("tune", task="exemplars", look="pen", questions=2, set_size=1, seed=0, **search)
    work()
    press("try", corpus="small", strokes="[[[20, 20, 0], [80, 70, 100]]]")


def join(slug, query=""):
    key = f"{rng.getrandbits(128):032x}"
    run = post(f"/s/{slug}/join{query}", consent=True, key=key)["url"]
    if quiz := Study.objects.get(slug=slug).quiz:
        post(f"{run}quiz", attempt=0, choices=right_choices(quiz))
    return run, key


def choose(judge, trial, ask):
    """Be right on every check and control, by luck on a null control, and else nearly always."""
    if ask == "questionnaire":
        return simulated_answers([Item(**item) for item in trial["items"]], rng)
    if ask == "confidence":
        return rng.randint(1, 5)
    trial_type = type_of(judge.study)
    row = Response.objects.get(trial__judge=judge, trial__position=trial["position"], ask=ask)
    skill = 0 if str(row.trial.condition.source) == "human" else 0.9
    if row.expected and (row.trial.role != "test" or rng.random() < skill):
        return trial_type.as_sent(row.expected)
    return trial_type.guess(ask, rng)


def take(slug, query="", *, trials=None, ms=1500):
    run, key = join(slug, query)
    judge = Judge.objects.get(token=run.split("/")[2])
    for trial in web.get(f"{run}state").json()["trials"][:trials]:
        if "exposure_ms" in trial:
            post(
                f"{run}showings", position=trial["position"], key=key, ms=251, frames=15, cut=False
            )
        for ask in trial["asks"]:
            answer = {"position": trial["position"], "ask": ask, "ms": ms + rng.randrange(200)}
            post(f"{run}answers", choice=choose(judge, trial, ask), **answer)
    return run, key


def create(protocol, stored, design=""):
    (file := Path(SCRATCH.name, "design.toml")).write_text(design, encoding="utf-8")
    flags = [f"--protocol={protocol}", f"--set={stored}", "--design", file, "--open", OWNED]
    turing("create_study", protocol, *flags)
    return Study.objects.get(slug=protocol)


def standard():
    """It is left open, after a look that settled one of its two models."""

    def prolific(name):
        return f"?PROLIFIC_PID={name}&STUDY_ID=study1&SESSION_ID=session{name}&source=forum"

    design = 'recruiter = "prolific"\n' + (HERE / "design.toml").read_text(encoding="utf-8")
    study = create("standard", "rivals", design)
    study.shared_with.add(User.objects.get(username="ada"))
    take("standard", prolific("hasty"), ms=100)
    run, key = take("standard", prolific("withdrawn"), trials=3)
    post(f"{run}withdraw", key=key)
    take("standard", prolific("erased"))
    for step in "approvals --keep", "paid 1", "bonuses --each=1", "cancel 2", "erase erased":
        turing("study", "standard", *step.split())
    while not study.looks.exists():
        take("standard", prolific(f"p{study.judges.count()}"))
    turing("study", "standard", "bonuses", "--each=1.50", "--per-correct=0.02")
    take("standard", "?" + turing("study", "standard", "machine", "bot").split("?")[1].strip())
    for mode in "preview", "simulated":
        take("standard", f"?{mode}={study.test_key}", trials=2)
    take("standard", prolific("halfway"), trials=4)


def other_studies():
    single = create("single", "digits", "trials_per_judge = 12\nmargin = 15\nexposure_ms = 250")
    while not Study.objects.filter(pk=single.pk, status="closed"):
        take("single")
    few = "trials_per_judge = 3"
    for protocol, stored, design in [
        ("agp", "words", ""),
        ("lake", "digits", "trials_per_judge = 6\nfeedback_every = 5"),
        ("versus", "rivals", f"{few}\npeople_compete = true\nquota = 9"),
        ("film", "pens", "trials_per_judge = 2\nattention_checks = 0"),
        ("matching", "letters", few),
        ("drawing", "weak", ""),
    ]:
        create(protocol, stored, design)
        for trials in None, None, 1:
            take(protocol, trials=trials)
    turing("study", "lake", "close")
    turing("drawings", "drawing", "--name=built")
    turing("create_study", "draft", "--set=gifs", OWNED)


def record():
    Judge.objects.update(held_until=timezone.now())  # As they will be whenever this is opened.
    site = holdings()
    assert site["studies"].keys() >= PROTOCOLS.keys()
    for name in site["sets"]:
        turing("export_set", name, "--out", OUT / f"set-{name}.zip")
    for name in "standard.csv", "standard.xlsx", "single.csv", "versus.csv", "matching.csv":
        turing("export_responses", Path(name).stem, "--out", OUT / f"table-{name}")
    turing("drawings", "drawing", "--out", OUT / "drawings.zip")
    shutil.copy(HERE / "design.toml", OUT)
    recorded = {
        "site": site,
        "sets": {path.name: contents(path) for path in OUT.glob("set-*")},
        "tables": {path.name: figures(path) for path in OUT.glob("table-*")},
        "library": read_library((OUT / "library.npz").read_bytes(), "").means.tolist(),
        "weights": read_weights(OUT / "elastic.safetensors").record,
    }
    (OUT / "recorded.json").write_text(json.dumps(recorded))
    turing("backup", OUT / "site.backup")
    connection.cursor().execute("DELETE FROM django_session")
    connection.cursor().execute("VACUUM INTO %s", [str(OUT / "turing.sqlite3")])


OUT.mkdir()
turing("migrate")
User.objects.create_user("grace", is_staff=True)
admin.force_login(User.objects.create_superuser("ada"))
make_sets()
standard()
other_studies()
make_the_rest()
record()
with tarfile.open(HERE / "site.tar.xz", "w:xz", preset=9) as archive:
    for path in sorted(OUT.iterdir()):
        archive.add(path, path.name)
