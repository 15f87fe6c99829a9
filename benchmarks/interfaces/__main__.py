from argparse import ArgumentParser
from compileall import compile_dir
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import interfaces
from benchmarks.interfaces import classifying, sets, studies, upkeep
from benchmarks.interfaces.bench import ROOT, Bench, Table
from benchmarks.interfaces.inputs import write_inputs


def main() -> None:
    parser = ArgumentParser(description=interfaces.__doc__)
    parser.add_argument("--scales", type=int, nargs="+", choices=range(1, 11), default=[1, 10])
    parser.add_argument("--keep", type=Path, help="leave the sites in this new folder, to profile")
    options, table = parser.parse_args(), Table()
    for package in "agp_core", "experiments", "turing_site":
        compile_dir(ROOT / package, quiet=1)  # As installing does, or each start might compile it.
    with TemporaryDirectory() as scratch:
        for scale in options.scales:
            folder = (options.keep or Path(scratch)).resolve() / str(scale)
            with Bench(folder, scale, table) as bench:
                write_inputs(folder, bench.questions)
                for part in sets, studies, upkeep, classifying:
                    part.measure(bench)
    print(table)


if __name__ == "__main__":
    main()
