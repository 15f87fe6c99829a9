from argparse import ArgumentParser
from typing import Any

from experiments.access import find_owner
from experiments.database import prepare_database
from experiments.management.base import TuringCommand, add_owner, progress_bar


class Command(TuringCommand):
    help = "Store a corpus, so that the admin can generate sets from it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "source",
            help="omniglot; a folder or zip of alphabet/character/*; or .ndjson, .npz or .npy "
            "files of one category each, alone or in a folder or zip",
        )
        parser.add_argument("--name", help="default: the name of the folder or file")
        add_owner(parser)

    def handle(self, *, source: str, name: str | None, owner: str | None, **options: Any) -> None:
        from experiments.sets.corpora import open_unstored, store_corpus

        with progress_bar("B") as progress:
            corpus = open_unstored(source, progress, purpose="lookup")
        prepare_database()
        name, user = name or corpus.name, find_owner(owner)
        with progress_bar("drawing") as progress:
            stored = store_corpus(corpus, name, user, may_replace_built_in=True, progress=progress)
        self.stdout.write(
            f"Stored the corpus “{stored}”: {stored.drawings:,} drawings of "
            f"{stored.characters:,} characters in {stored.alphabets:,} alphabets."
        )
        if corpus.note:
            self.stdout.write(corpus.note)
