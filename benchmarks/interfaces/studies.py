"""The default study from its design to its payments, and the results of each other protocol."""

import httpx

import agp_core
from benchmarks.interfaces.bench import Bench

OTHERS = {"single": "own", "versus": "own", "matching": "letters", "film": "pens"}
EXPORTS = {
    "csv": "the responses as CSV",
    "xlsx": "a workbook",
    "bundle": "the bundle, with figures",
}
CREATE = "Create the default study, and open it"
PLAN = "Write its preregistration"
RESULTS = "Results, with the ranking and machine judges"
JUDGE = """
    SELECT name FROM experiments_judge JOIN experiments_study study ON study.id = study_id
    WHERE slug = 'main' AND recruiter_id = ?"""


def measure(bench: Bench) -> None:
    bench.command(CREATE, "create_study main --set own --recruiter prolific --open")
    design(bench)
    rehearsal = f"rehearse main --url {bench.server.url} --judges {bench.judges}"
    bench.command("Rehearse it", rehearsal)
    machine_judge(bench)
    (bench.inputs / "drawing.toml").write_text("trials_per_judge = 10")
    for protocol, given in (OTHERS | {"drawing": "generated --design {}/drawing.toml"}).items():
        options = f"--protocol {protocol} --recruiter prolific --set {given}"
        bench.turing(f"create_study {protocol} {options} --open")
    bench.python(f"from benchmarks.interfaces import judges; judges.add_judges({bench.judges})")
    results(bench)
    payments(bench)
    for protocol in OTHERS:
        bench.command(f"Results of `{protocol}`", f"analyze {protocol}")
        bench.page(f"Results of `{protocol}`", f"{bench.study_url(protocol)}analytics/")
    bench.page("Show collected drawings", f"{bench.study_url('drawing')}drawings/")
    bench.command("Export them", "drawings drawing --out {}/drawings.zip")


def design(bench: Bench) -> None:
    chosen = bench.set_url("own").split("/")[-2]
    with bench.timing(CREATE, "Page"):
        fields = {"chosen_sets": chosen, "protocol": "standard", "recruiter": "prolific"}
        url = bench.post("/admin/experiments/study/add/", slug="twin", **fields).url.path
        bench.post(f"{url}open/")
    bench.turing("study twin close")
    bench.command(PLAN, "study main plan")
    bench.page(PLAN, f"{url}plan/")
    bench.page("Show its design and sharing", f"{url}change/")
    with bench.timing("Planner, for a design that it has not seen", "Page"):
        bench.get(f"/admin/planner/?models=2&questions={bench.questions}&trials=20")


def machine_judge(bench: Bench) -> None:
    link = httpx.URL(bench.turing("study main machine guesser").strip())
    with bench.timing("A machine judge's whole run, by the API", "Page"):
        joined = bench.browser.post(f"{link.path}join", params=link.params, json={"consent": True})
        run = joined.raise_for_status().json()["url"]
        for trial in bench.get(f"{run}state").json()["trials"]:
            for ask in set(trial["asks"]) & {"identification", "preference"}:
                answer = {"position": trial["position"], "ask": ask, "choice": "A"}
                bench.browser.post(f"{run}answers", json=answer).raise_for_status()


def results(bench: Bench) -> None:
    url, table = bench.study_url("main"), bench.inputs / "results.csv"
    bench.command("Overview", "study main")
    bench.page("Overview", url)
    bench.page("List its judges", f"{url}judges/")
    bench.page("List their scores", f"{url}analytics/judges/")
    bench.command(RESULTS, "analyze main")
    bench.page(RESULTS, f"{url}analytics/")
    for form, words in EXPORTS.items():
        line = f"export_responses main --format {form} --out {{}}/results.{form}"
        bench.command(f"Export {words}", line)
        bench.page(f"Export {words}", f"{url}export/{form}/")
    bench.command("Analyse that CSV", f"analyze {table}")
    bench.form("Analyse that CSV", "/admin/analyze/", {"file": table})
    read_responses, analyze = agp_core.read_responses, agp_core.analyze  # This imports them.
    with bench.timing("Analyse that CSV", "Library"):
        analyze(read_responses(table))


def payments(bench: Bench) -> None:
    """The command and the page each take a study of their own, since nobody is listed twice."""
    url = bench.study_url("main")
    bench.command("Keep a list of approvals", "study single approvals --keep")
    bench.form("Keep a list of approvals", f"{url}payments/approvals/")
    bench.command("Work out bonuses", "study main bonuses --per-correct 0.05 --preview")
    bench.form("Work out bonuses", f"{url}payments/", each=0, per_correct=0.05)
    bench.command("Show the ledger", "study main payments")
    bench.page("Show the ledger", f"{url}payments/")
    bench.command("Erase a judge", f"study main erase {0:024x}")
    name = bench.value(JUDGE, f"{1:024x}")
    bench.form("Erase a judge", f"{url}judges/{name}/")
