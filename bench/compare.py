"""Times Clew and its JAX and PyTorch peers in turn on the CPU, and prints a Markdown table.

A ratio is taken within each round, so that a machine whose speed drifts favours neither side.
Run it with a Python that has the peers' packages; `make bench` installs one.
"""

import argparse
import json
import os
import platform
import shlex
import statistics
import subprocess
import sys
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

type Result = dict[str, float]

JAX_SETTINGS = {"JAX_PLATFORMS": "cpu"}
TORCH_SETTINGS = {
    "CUDA_VISIBLE_DEVICES": "",
    # Keeping freed memory, instead of handing it back to the system, makes PyTorch faster.
    "MALLOC_MMAP_THRESHOLD_": "1000000000",
    "MALLOC_TRIM_THRESHOLD_": "1000000000",
}


@dataclass(frozen=True)
class Job:
    """One piece of work, and how each side is asked to do it."""

    clew_args: str
    peer_name: str
    peer_args: str
    peer_settings: dict[str, str]
    rows: dict[str, str]  # from a key of both sides' JSON to its row's title


def net_job(net: str) -> Job:
    rows = {
        "forward_ms": f"`{net}`, batch 64, forward",
        "forward_backward_ms": f"`{net}`, batch 64, forward + backward",
    }
    return Job(f"net --net {net} --batch 64", "PyTorch", f"net_torch.py {net} 64", TORCH_SETTINGS, rows)


JOBS = {
    "env": Job(
        "env --size 256 --batch 16",
        "JAX",
        "env_jax.py 256 16",
        JAX_SETTINGS,
        {"steps_per_s": "Environment, 256³, batch 16"},
    ),
    "strided": net_job("strided"),
    "navigator": net_job("navigator"),
    "train": Job("train", "PyTorch", "ppo_torch.py", TORCH_SETTINGS, {"steps_per_s": "PPO, default recipe"}),
}


def measure(command: list[str], settings: dict[str, str], keys: list[str]) -> Result:
    """Runs a command and returns the given keys of the JSON it prints. Any failure ends the program."""
    try:
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, check=True)
        printed = json.loads(done.stdout)
        result = {key: float(printed[key]) for key in keys}
    except subprocess.CalledProcessError as error:
        sys.exit(f"{shlex.join(command)} failed with status {error.returncode}:\n{error.stderr}")
    except OSError as error:
        sys.exit(f"cannot run {command[0]}: {error.strerror}")
    except (ValueError, KeyError, TypeError):
        sys.exit(f"{shlex.join(command)} should print JSON with {', '.join(keys)}, but printed:\n{done.stdout}")
    if not all(value > 0 for value in result.values()):
        sys.exit(f"{shlex.join(command)} measured nothing: {result}")
    return result


def run_round(job: Job, clew: str, clew_first: bool) -> tuple[Result, Result]:
    """Returns Clew's result and the peer's."""
    script, *args = job.peer_args.split()
    sides = {
        "clew": ([clew, "bench", *job.clew_args.split(), "--json"], {}),
        "peer": ([sys.executable, str(Path(__file__).with_name(script)), *args], job.peer_settings),
    }
    order = ["clew", "peer"] if clew_first else ["peer", "clew"]
    results = {side: measure(*sides[side], list(job.rows)) for side in order}
    return results["clew"], results["peer"]


def table_row(job: Job, key: str, rounds: list[tuple[Result, Result]]) -> str:
    is_time = key.endswith("_ms")
    ratios = [peer[key] / clew[key] if is_time else clew[key] / peer[key] for clew, peer in rounds]
    ours, theirs = (statistics.median(result[key] for result in side) for side in zip(*rounds, strict=True))
    show = "{:,.1f} ms".format if is_time else "{:,.0f} steps/s".format
    speed_up = f"{statistics.median(ratios):.2f}× | {min(ratios):.2f} to {max(ratios):.2f}"
    return f"| {job.rows[key]} | {show(ours)} | {show(theirs)} ({job.peer_name}) | {speed_up} |"


def describe_cpu() -> str:
    name = platform.processor() or platform.machine()
    if (info := Path("/proc/cpuinfo")).exists():
        models = [line.partition(":")[2] for line in info.read_text().splitlines() if line.startswith("model name")]
        name = models[0].strip() if models else name
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return f"{name}, {cores} cores"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clew", help="the clew binary")
    parser.add_argument("--rounds", type=int, default=5, help="times to run each side (default: %(default)s)")
    parser.add_argument("--only", nargs="+", choices=JOBS, default=list(JOBS), help="the work to time (default: all)")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be 1 or more")
    try:
        peers = f"JAX {version('jax')}, PyTorch {version('torch')}"
    except ImportError as error:
        sys.exit(f"{sys.executable} lacks the package {error.name}; `make bench` installs the peers")

    results: dict[str, list[tuple[Result, Result]]] = {name: [] for name in options.only}
    for number in range(1, options.rounds + 1):
        for name, rounds in results.items():
            ours, theirs = run_round(JOBS[name], options.clew, clew_first=number % 2 == 1)
            rounds.append((ours, theirs))
            print(f"round {number}/{options.rounds}, {name}: Clew {ours}, peer {theirs}", file=sys.stderr)

    print(f"{describe_cpu()}; {peers}. Medians of {options.rounds} rounds; above 1×, Clew is faster.\n")
    print("| Work | Clew | Peer | Speed-up | Range |\n|---|--:|--:|--:|--:|")
    for name, rounds in results.items():
        for key in JOBS[name].rows:
            print(table_row(JOBS[name], key, rounds))


if __name__ == "__main__":
    main()
