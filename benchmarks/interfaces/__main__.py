from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import interfaces
from benchmarks.interfaces import classifying, sets, studies, upkeep
from benchmarks.interfaces.bench import Bench, Table
from benchmarks.interfaces.inputs import write_inputs


def main() -> None:
    parser = ArgumentParser(description=interfaces.__doc__)
    parser.add_argument("--scales", type=int, nargs="+", choices=range(1, 11), default=[1, 10])
    parser.add_argument("--keep", type=Path, help="leave the sites in this new folder, to profile")
    options, table = parser.parse_args(), Table()
    with TemporaryDirectory() as scratch:
        for scale in options.scales:
            folder = (options.keep or Path(scratch)).resolve() / str(scale)
            with Bench(folder, scale, table) as bench:
                write_inputs(folder, bench.questions)
                for part in sets, studies, classifying, upkeep:
                    part.measure(bench)
                sets.measure_jobs(bench)
                classifying.measure_try_it(bench)
    print(table)


if __name__ == "__main__":
    main()
