"""Measures Clew, its peers and the machine's limits in turn on the CPU, and prints Markdown tables.

Run it with a Python that has the peers' packages; `make bench` installs one.
"""

import argparse
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import machine
from command import Command, Result, run
from jobs import JOBS, Job, Setup
from rows import MemoryRow, Round, SpeedRow, limits_table

PEERS = {"JAX": "jax", "PyTorch": "torch", "SciPy": "scipy", "scikit-image": "scikit-image", "DIPY": "dipy"}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("clew", help="the clew binary")
    add("--rounds", type=int, default=5, help="times to run each side; slow jobs stop sooner (default: %(default)s)")
    add("--only", nargs="+", choices=JOBS, metavar="JOB", help="any of %(choices)s (default: all but heap)")
    add("--cores", type=int, help="keep both sides to this many cores (default: all)")
    add("--seconds", type=float, default=2, help="the least time for each of Clew's timings (default: %(default)s)")
    add("--heap-seconds", type=float, default=600, help="the length of the heap job (default: %(default)s)")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be 1 or more")
    if options.cores is not None and not 1 <= options.cores <= machine.cores():
        parser.error(f"--cores must be from 1 to {machine.cores()}")
    if not (0 <= options.seconds <= 3600 and 0 <= options.heap_seconds <= 3600):
        parser.error("--seconds and --heap-seconds must be from 0 to 3600")
    options.only = options.only or [name for name in JOBS if name != "heap"]
    return options


def run_round(number: int, jobs: dict[str, Job], limits: Command) -> Round:
    """Runs each command once. Even rounds go backwards, so that neither side always follows the other."""
    figures = [figure for job in jobs.values() if number <= job.max_rounds for figure in job.figures()]
    commands = [limits, *dict.fromkeys(figure.command for figure in figures)]
    results: dict[Command, Result] = {}
    for command in commands if number % 2 == 1 else reversed(commands):
        print(f"round {number}: {command}", file=sys.stderr)
        results[command] = result = run(command)
        # Reading the figures now stops a broken run early.
        read = {figure.key: result[figure.key] for figure in figures if figure.command == command}
        print(f"    {read or result.printed}", file=sys.stderr)
    return Round(results[limits], results)


def print_tables(jobs: dict[str, Job], rounds: list[Round]) -> None:
    print(limits_table([round.limits for round in rounds]))
    for kind in (SpeedRow, MemoryRow):
        rows = [(row, rounds[: job.max_rounds]) for job in jobs.values() for row in job.rows if isinstance(row, kind)]
        if rows:
            print("", kind.HEADER, *(row.markdown(its_rounds) for row, its_rounds in rows), sep="\n")
    if fewer := [f"`{name}` {job.max_rounds}" for name, job in jobs.items() if job.max_rounds < len(rounds)]:
        print(f"\nFewer rounds: {', '.join(fewer)}.")
    for name, job in jobs.items():
        if job.skipped:
            print(f"\nSkipped `{name}`: {job.skipped}.")


def main() -> None:
    options = parse_options()
    try:
        peers = ", ".join(f"{name} {version(package)}" for name, package in PEERS.items())
    except ImportError as error:
        sys.exit(f"{sys.executable} lacks the package {error.name}; `make bench` installs the peers")
    if options.cores:
        machine.keep_to_cores(options.cores)

    with tempfile.TemporaryDirectory(prefix="clew-bench-") as scratch:
        limits = machine.build_limits(Path(scratch))
        setup = Setup(options.clew, machine.cores(), options.seconds, options.heap_seconds, Path(scratch))
        jobs = {name: make(setup) for name, make in JOBS.items() if name in options.only}
        count = min(options.rounds, max(job.max_rounds if job.rows else 1 for job in jobs.values()))
        rounds = [run_round(number, jobs, limits) for number in range(1, count + 1)]

    print(f"{machine.cpu_name()}; cores: {setup.cores}; rounds: {count}; {peers}.")
    print("Figures are medians. Above 1×, Clew is faster.\n")
    print_tables(jobs, rounds)


if __name__ == "__main__":
    main()
