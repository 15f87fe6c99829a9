"""Backing up, restoring and starting."""

from benchmarks.interfaces.bench import Bench
from tests.site.installation import Site


def measure(bench: Bench) -> None:
    bench.command("Back up all of the above", "backup {}/backup")
    bench.form("Back up all of the above", "/admin/backup/")
    empty = Site(bench.inputs / "restored", postgres=False)
    with empty, bench.timing("Restore it to a new site", "Command"):
        empty.run("restore", bench.inputs / "backup")
    bench.command("Start: `turing --help`, and the home page", "--help")
    bench.page("Start: `turing --help`, and the home page", "/admin/")
