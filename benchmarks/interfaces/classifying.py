"""Naming drawings from one example of each class, and the Try it page."""

import agp_core
from benchmarks.interfaces.bench import Bench
from benchmarks.interfaces.inputs import CLASSES
from tests.site.installation import wait_for

CLASSIFY = f"Classify 30 or 300 pictures among {CLASSES}"


def measure(bench: Bench) -> None:
    queries, support = (sorted((bench.inputs / name).iterdir()) for name in ("queries", "support"))
    with bench.timing(CLASSIFY, "Command"):
        bench.run("classify", *queries, "--support", bench.inputs / "support")
    classifier, read = agp_core.make_classifier(), agp_core.read_drawing
    with bench.timing(CLASSIFY, "Library"):
        examples = [read(path.read_bytes(), path.name) for path in support]
        classifier.fit(examples, [path.stem for path in support])
        classifier.predict([read(path.read_bytes(), path.name) for path in queries])
    with bench.timing("Try it, until its first pictures", "Page"):
        bench.post("/admin/try/", {"image": bench.inputs / "queries/1.png"}, corpus="corpus")
        wait_for(lambda: bench.value("SELECT 1 FROM experiments_panel WHERE result <> '{}'"))
