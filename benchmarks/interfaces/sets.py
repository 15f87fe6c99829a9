"""Making, moving and auditing question sets."""

from collections.abc import Iterator
from contextlib import contextmanager

import agp_core
from benchmarks.interfaces.bench import Bench
from benchmarks.interfaces.inputs import CORPUS, SOURCES, STROKES
from tests.site.installation import wait_for

SETS = "/admin/experiments/questionset/"
FOLDERS = "Make a set of folders, with two models"
GENERATE = "Generate a set with `affine`"
AUDIT = "Audit it"
ADD_MODEL = "Add a model's answers"
MATCHING = "Deal a matching set, and let the quick classifiers answer"
IMPORT_CORPUS = "Import a corpus of 600 or 6,000 drawings"
FROM_FOLDERS = "import_set --human {}/people --machine {}/gan --machine {}/vae --seed 7"


def measure(bench: Bench) -> None:
    """This leaves the sets `own`, `generated`, `letters` and `pens` for the studies."""
    bench.turing(f"import_corpus {CORPUS} --name evaluation")
    own_pictures(bench)
    generated(bench)
    dealing = f"--corpus evaluation --task matching --questions {bench.questions} --seed 7"
    bench.command(MATCHING, f"generate {dealing} --name letters", "classify_set letters")
    films = f"--corpus {STROKES} --generator human --task exemplars --set-size 1 --seed 7"
    bench.command(
        "Make a set for films, of recorded strokes",
        f"generate {films} --questions {bench.questions} --name pens",
    )


def own_pictures(bench: Bench) -> None:
    bench.command(FOLDERS, f"{FROM_FOLDERS} --name own")
    people, *models = (bench.inputs / source for source in SOURCES)
    read_folders, add_answers = agp_core.read_folders, agp_core.add_answers  # This imports them.
    with bench.timing(FOLDERS, "Library"):
        made = read_folders(people, {model.name: model for model in models}, seed=7)
    bench.turing(f"{FROM_FOLDERS} --name three")
    bench.command(ADD_MODEL, "add_model three third {}/answers")
    with bench.timing(ADD_MODEL, "Library"):
        add_answers(made, "third", bench.inputs / "answers")
    bench.page("Show a set", bench.set_url("three"))


def generated(bench: Bench) -> None:
    each, folder = bench.questions // 3, bench.inputs
    bench.command(IMPORT_CORPUS, "import_corpus {}/corpus.zip")
    corpus = {"file": folder / "corpus.zip"}
    bench.form(IMPORT_CORPUS, "/admin/experiments/corpus/add/", corpus, name="uploaded")
    recipe = f"--corpus evaluation --generator affine --questions {each} --seed 7"
    bench.command(GENERATE, f"generate {recipe} --name generated")
    bench.command(AUDIT, "audit generated")
    url = bench.set_url("generated")
    bench.page("Show the audit", f"{url}audit/")
    bench.command("Export its prompts", "export_prompts generated --out {}/prompts.zip")
    bench.page("Export its prompts", f"{url}prompts/")
    bench.command("Export it", "export_set generated --out {}/set.zip")
    bench.page("Export it", f"{url}download/")
    bench.command("Import it", "import_set {}/set.zip --name imported")
    bench.form("Import it", f"{SETS}upload/", {"file": folder / "set.zip"}, name="uploaded")
    bench.command("Redraw it", "redraw_set generated --name redrawn")
    in_library(bench)


def in_library(bench: Bench) -> None:
    for name in "make_set", "audit_set", "write_prompts", "write_set", "read_set":
        getattr(agp_core, name)  # Importing is left out.
    corpus, folder = agp_core.open_corpus(str(CORPUS)), bench.inputs
    recipe = agp_core.Recipe(generator="affine", questions=bench.questions // 3, seed=7)
    with bench.timing(GENERATE, "Library"):
        made = agp_core.make_set(corpus, recipe)
    with bench.timing(AUDIT, "Library"):
        agp_core.audit_set(made, corpus=corpus)
    with bench.timing("Export its prompts", "Library"):
        agp_core.write_prompts(made, folder / "library-prompts.zip", corpus=corpus)
    with bench.timing("Export it", "Library"):
        agp_core.write_set(made, folder / "library-set.zip")
    with bench.timing("Import it", "Library"):
        agp_core.read_set(folder / "library-set.zip")


def measure_jobs(bench: Bench) -> None:
    """Time what the admin leaves to its workers, from sending the form until the work is done."""
    zips = {source: bench.inputs / f"{source}.zip" for source in (*SOURCES, "answers")}
    with job(bench, FOLDERS):
        fields = dict(zip(("human", "machine_1", "machine_2"), zips.values(), strict=False))
        preview = bench.post(f"{SETS}folders/", fields, name="sent", seed=7)
        bench.post(preview.url.path, name="sent", seed=7, store="")
        wait_for_set(bench, "sent", "status = 'ready'")
    with job(bench, ADD_MODEL):
        bench.post(f"{bench.set_url('sent')}models/add/", {"file": zips["answers"]}, name="late")
        wait_for(lambda: not bench.value("SELECT 1 FROM experiments_intake WHERE status <> 'done'"))
    recipe = {"corpus": "evaluation", "seed": 7}
    with job(bench, GENERATE):
        tasks = {"tasks": ["exemplars", "alphabet", "unconstrained"], "generator": "affine"}
        tasks |= {"questions": bench.questions // 3, "set_size": 4, "look": "pen"}
        bench.post(f"{SETS}generate/", name="made", **recipe, **tasks)
        wait_for_set(bench, "made", "status = 'ready'")
    with bench.timing(AUDIT, "Page"):
        wait_for_set(bench, "made", "audit LIKE '%ranking%'")
    with bench.timing(MATCHING, "Page"):
        bench.post(f"{SETS}matching/", name="dealt", questions=bench.questions, **recipe)
        wait_for_set(bench, "dealt", "audit LIKE '%notice%'")


@contextmanager
def job(bench: Bench, name: str) -> Iterator[None]:
    """Start two fresh workers, who are spared the audits of earlier sets."""
    bench.kill(bench.server)
    bench.python("QuestionSet.objects.filter(audit={}).update(audit={'error': 'Not audited.'})")
    bench.restart(job_workers=2)
    with bench.timing(name, "Page"):
        yield


def wait_for_set(bench: Bench, name: str, state: str) -> None:
    query = f"SELECT 1 FROM experiments_questionset WHERE name = ? AND {state}"
    wait_for(lambda: bench.value(query, name), seconds=180)
