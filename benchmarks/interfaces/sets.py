"""Making, moving and auditing question sets."""

import agp_core
from agp_core.names import TASKS
from benchmarks.interfaces.bench import Bench
from benchmarks.interfaces.inputs import CORPUS, SOURCES, STROKES
from tests.site.installation import wait_for

SETS = "/admin/experiments/questionset/"
FOLDERS = "Make a set of folders, with two models"
GENERATE = "Generate a set with `affine`"
AUDIT = "Audit it"
ADD_MODEL = "Add a model's answers"
MATCHING = "Deal 10 or 100 matching questions, which five classifiers answer"
PROMPTS, EXPORT, IMPORT = "Export its prompts", "Export it", "Import it"
IMPORT_CORPUS = "Import a corpus of 600 or 6,000 drawings"
FROM_FOLDERS = "import_set --human {}/people --machine {}/gan --machine {}/vae --seed 7"


def measure(bench: Bench) -> None:
    """This leaves the sets `own`, `generated`, `letters` and `pens` for the studies."""
    own_pictures(bench)
    bench.command(IMPORT_CORPUS, "import_corpus {}/corpus.zip")
    corpus = {"file": bench.inputs / "corpus.zip"}
    with bench.timing(IMPORT_CORPUS, "Page"):
        bench.post("/admin/experiments/corpus/add/", corpus, name="uploaded")
        wait_for_intakes(bench)
    bench.turing(f"import_corpus {CORPUS} --name evaluation")
    generating(bench)
    moving(bench)
    in_library(bench)
    for_other_protocols(bench)


def own_pictures(bench: Bench) -> None:
    bench.command(FOLDERS, f"{FROM_FOLDERS} --name own")
    human, gan, vae, answers = (bench.inputs / f"{name}.zip" for name in (*SOURCES, "answers"))
    with bench.timing(FOLDERS, "Page"):
        files = {"human": human, "machine_1": gan, "machine_2": vae}
        preview = bench.post(f"{SETS}folders/", files, name="sent", seed=7)
        bench.post(preview.url.path, name="sent", seed=7, store="")
        wait_for_set(bench, "sent", "status = 'ready'")
    bench.command(ADD_MODEL, "add_model sent third {}/answers")
    with bench.timing(ADD_MODEL, "Page"):
        bench.post(f"{bench.set_url('sent')}models/add/", {"file": answers}, name="fourth")
        wait_for_intakes(bench)
    bench.page("Show a set", bench.set_url("sent"))


def generating(bench: Bench) -> None:
    each = bench.questions // len(TASKS)
    recipe = f"--corpus evaluation --generator affine --questions {each} --seed 7"
    bench.command(GENERATE, f"generate {recipe} --name generated")
    bench.command(AUDIT, "audit generated")
    with bench.timing(GENERATE, "Page"):
        fields = {"corpus": "evaluation", "generator": "affine", "questions": each, "seed": 7}
        fields |= {"tasks": list(TASKS), "set_size": 4, "look": "pen"}
        bench.post(f"{SETS}generate/", name="awaited set", **fields)
        wait_for_set(bench, "awaited set", "status = 'ready'")
    with bench.timing(AUDIT, "Page"):
        wait_for_set(bench, "awaited set", "audit LIKE '%ranking%'")
    bench.page("Show the audit", f"{bench.set_url('generated')}audit/")


def moving(bench: Bench) -> None:
    url, file = bench.set_url("generated"), bench.inputs / "set.zip"
    bench.command(PROMPTS, "export_prompts generated --out {}/prompts.zip")
    with bench.timing(PROMPTS, "Page"):
        bench.get(f"{url}prompts/")
    bench.command(EXPORT, "export_set generated --out {}/set.zip")
    bench.page(EXPORT, f"{url}download/")
    bench.command(IMPORT, "import_set {}/set.zip --name imported")
    bench.form(IMPORT, f"{SETS}upload/", {"file": file}, name="uploaded")
    bench.command("Redraw it", "redraw_set generated --name redrawn")


def in_library(bench: Bench) -> None:
    for name in "read_folders", "add_answers", "make_set", "audit_set", "write_prompts", "read_set":
        getattr(agp_core, name)  # Importing is not timed.
    corpus, folder = agp_core.open_corpus(str(CORPUS)), bench.inputs
    people, *models = (folder / source for source in SOURCES)
    with bench.timing(FOLDERS, "Library"):
        own = agp_core.read_folders(people, {model.name: model for model in models}, seed=7)
    with bench.timing(ADD_MODEL, "Library"):
        agp_core.add_answers(own, "third", folder / "answers")
    recipe = agp_core.Recipe(generator="affine", questions=bench.questions // len(TASKS), seed=7)
    with bench.timing(GENERATE, "Library"):
        made = agp_core.make_set(corpus, recipe)
    with bench.timing(AUDIT, "Library"):
        agp_core.audit_set(made, corpus=corpus)
    with bench.timing(PROMPTS, "Library"):
        agp_core.write_prompts(made, folder / "library-prompts.zip", corpus=corpus)
    with bench.timing(EXPORT, "Library"):
        agp_core.write_set(made, folder / "library-set.zip")
    with bench.timing(IMPORT, "Library"):
        agp_core.read_set(folder / "library-set.zip")


def for_other_protocols(bench: Bench) -> None:
    third = bench.questions // 3
    dealing = f"--corpus evaluation --task matching --questions {third} --seed 7"
    bench.command(MATCHING, f"generate {dealing} --name letters")
    films = f"--corpus {STROKES} --generator human --task exemplars --set-size 1 --seed 7"
    bench.command(
        "Make 10 or 100 questions for films, of recorded strokes",
        f"generate {films} --questions {third} --name pens",
    )


def wait_for_intakes(bench: Bench) -> None:
    wait_for(lambda: not bench.value("SELECT 1 FROM experiments_intake WHERE status <> 'done'"))


def wait_for_set(bench: Bench, name: str, state: str) -> None:
    query = f"SELECT 1 FROM experiments_questionset WHERE name = ? AND {state}"
    wait_for(lambda: bench.value(query, name), seconds=180)
