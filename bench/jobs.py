"""The work that is measured, and the target for each row."""

import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from command import Command
from rows import Figure, MemoryRow, Share, SpeedRow

JAX_SETTINGS = (("JAX_PLATFORMS", "cpu"),)
# Keeping freed memory, instead of handing it back to the system, makes PyTorch faster.
TORCH_SETTINGS = (
    ("CUDA_VISIBLE_DEVICES", ""),
    ("MALLOC_MMAP_THRESHOLD_", "1000000000"),
    ("MALLOC_TRIM_THRESHOLD_", "1000000000"),
)

# The most that a flat heap grows by, between the first tenth of a run and the last.
FLAT = 1.02


@dataclass(frozen=True)
class Job:
    """Rows whose commands run back to back. In the first round they run in the order that the rows name them."""

    rows: list[SpeedRow | MemoryRow] = field(default_factory=list)
    max_rounds: int = sys.maxsize
    skipped: str = ""  # why this machine cannot do it

    def figures(self) -> list[Figure]:
        return [figure for row in self.rows for figure in row.figures()]


@dataclass(frozen=True)
class Setup:
    """What the jobs' commands are made from."""

    binary: str
    cores: int
    seconds: float
    heap_seconds: float
    scratch: Path

    def clew(self, args: str, threads: int | None = None, seconds: float | None = None) -> Command:
        seconds = self.seconds if seconds is None else seconds
        compute = f"--device cpu --threads {threads or self.cores} --seconds {seconds:g} --json"
        return Command((self.binary, "bench", *args.split(), *compute.split()))


def peer(script: str, *args: str, settings: tuple[tuple[str, str], ...] = ()) -> Command:
    return Command((sys.executable, str(Path(__file__).with_name(script)), *args), settings)


def rate(command: Command, label: str = "") -> Figure:
    return Figure(command, "steps_per_s", "steps/s", label=label)


def pass_ms(command: Command, label: str = "", key: str = "forward_backward") -> Figure:
    return Figure(command, f"{key}_ms", "ms", label=label)


def write_share(command: Command) -> Share:
    limits = ("memory_bytes_per_s", "batch_bytes_per_s")
    return Share(command, lambda r: r["steps_per_s"] * r["bytes_per_step"], limits, "write bandwidth")


def fma_share(command: Command, key: str = "forward_backward", aim: float | None = None) -> Share:
    return Share(command, lambda r: 1000 * r[f"{key}_flops"] / r[f"{key}_ms"], ("flops_per_s",), "FMA peak", aim)


def env(setup: Setup) -> Job:
    ours, jax = setup.clew("env --size 256 --batch 16"), peer("env_jax.py", "256", "16", settings=JAX_SETTINGS)
    return Job([SpeedRow("Environment, 256³, batch 16", rate(ours), rate(jax, "JAX"), 6, 10, write_share(ours))])


def env512(setup: Setup) -> Job:
    large, small = (setup.clew(f"env --size {size} --batch 16") for size in (512, 256))
    title = "Environment, 512³, batch 16"
    return Job([SpeedRow(title, rate(large), rate(small, "Clew at 256³"), 0.85, 0.95, write_share(large))])


def network(setup: Setup, net: str) -> Job:
    ours, torch = setup.clew(f"net --net {net} --batch 64"), peer("net_torch.py", net, "64", settings=TORCH_SETTINGS)

    def row(title: str, key: str, must: float | None = None, aim: float | None = None) -> SpeedRow:
        sides = pass_ms(ours, key=key), pass_ms(torch, "PyTorch", key)
        return SpeedRow(f"`{net}`, batch 64, {title}", *sides, must, share=fma_share(ours, key, aim))

    return Job([row("forward", "forward"), row("forward + backward", "forward_backward", 2.2, 0.8)])


def threads(setup: Setup, net: str) -> Job:
    if setup.cores < 2:
        return Job(skipped="it needs two cores")
    two, one = (setup.clew(f"net --net {net} --batch 64", threads=count) for count in (2, 1))
    share = replace(fma_share(one), limit_keys=("one_core_flops_per_s",), name="one core's peak, on 1 thread")
    title = f"`{net}`, forward + backward, 2 threads"
    return Job([SpeedRow(title, pass_ms(two), pass_ms(one, "1 thread"), 1.7, 1.9, share)])


def train(setup: Setup) -> Job:
    ours, torch = setup.clew("train"), peer("ppo_torch.py", settings=TORCH_SETTINGS)
    share = Share(ours, lambda r: r["steps_per_s"] * r["flops_per_step"], ("flops_per_s",), "FMA peak")
    return Job([SpeedRow("PPO, default recipe", rate(ours), rate(torch, "PyTorch"), 2.8, 4, share)])


def mlp(setup: Setup) -> Job:
    ours, tape = setup.clew("mlp"), setup.clew("mlp --tape")
    title = "MLP in stock Gorgonia ops, forward + backward"
    return Job([SpeedRow(title, pass_ms(ours), pass_ms(tape, "TapeMachine"), 4, 8, fma_share(ours))])


def tracking(setup: Setup, program: str, threads: int = 1, label: str = "") -> Figure:
    command = peer("tracts.py", program, setup.binary, str(setup.scratch), str(threads))
    return Figure(command, "points_per_s", "points/s", label=label)


def tracts(setup: Setup) -> Job:
    if not shutil.which("tckgen"):
        return Job(skipped="it needs MRtrix's tckgen, from Debian's package mrtrix3")
    title, ours = "Probabilistic streamlines, whole process, 1 thread", tracking(setup, "prob")
    first, default = (tracking(setup, name, label=f"MRtrix {name}") for name in ("iFOD1", "iFOD2"))
    return Job([SpeedRow(title, ours, first, 3, 6), SpeedRow(title, ours, default)], max_rounds=3)


def getters(setup: Setup) -> Job:
    one_thread = (("OMP_NUM_THREADS", "1"), ("OPENBLAS_NUM_THREADS", "1"))
    rows: list[SpeedRow | MemoryRow] = []
    for getter, title in (("ptt", "Parallel transport"), ("csa", "Bootstrap, CSA"), ("opdt", "Bootstrap, OPDT")):
        command = peer("tracts_dipy.py", getter, setup.binary, str(setup.scratch), settings=one_thread)
        dipy = Figure(command, "points_per_s", "points/s", label="DIPY")
        rows.append(SpeedRow(f"{title}, whole process, 1 thread", tracking(setup, getter), dipy, 3))
    return Job(rows, max_rounds=3)


def tracts_threads(setup: Setup) -> Job:
    if setup.cores < 2:
        return Job(skipped="it needs two cores")
    two, one = tracking(setup, "prob", 2), tracking(setup, "prob", label="1 thread")
    return Job([SpeedRow("Probabilistic streamlines, whole process, 2 threads", two, one, 1.8)])


def preparation(setup: Setup, shape: str, *args: str) -> Command:
    return Command((setup.binary, "bench", "prepare", "--shape", shape, "--json", *args))


def large_preparation(setup: Setup) -> Command:
    return preparation(setup, "512,512,600", "--save", str(setup.scratch / "scan"))


def prepare(setup: Setup) -> Job:
    # Clew comes first, and saves the scan that the peer reads. The peer takes minutes.
    ours = Figure(large_preparation(setup), "seconds", "s")
    scipy = Figure(peer("prepare_scipy.py", str(setup.scratch / "scan")), "seconds", "s", label="SciPy")
    return Job([SpeedRow("Preparing a 512×512×600 scan", ours, scipy, 3)], max_rounds=1)


def prepare_scaling(setup: Setup) -> Job:
    large = Figure(large_preparation(setup), "seconds", "ns", 1e9 / (512 * 512 * 600))
    small = Figure(preparation(setup, "256,256,300"), "seconds", "ns", 1e9 / (256 * 256 * 300), "Clew at 256×256×300")
    # Time that grew as the power 7/6 of the voxels would give a ratio of 0.7.
    return Job([SpeedRow("Preparing a 512×512×600 scan, per voxel", large, small, 0.7)], max_rounds=3)


def memory(setup: Setup) -> Job:
    if sys.platform != "linux":
        return Job(skipped="resident memory is read on Linux only")
    ours = setup.clew("memory --shape 512,512,400 --batch 256")
    resident, lanes = (Figure(ours, key, "GB", 1e-9) for key in ("peak_resident_bytes", "max_lane_bytes"))
    rows = (
        MemoryRow("256 environments on one 512×512×400 case, peak resident", resident, 3),
        MemoryRow("The most that full path masks could add", lanes),
        MemoryRow("Rollout storage for a transition, patch 32³", Figure(ours, "transition_bytes", "KB", 1e-3), 5),
    )
    return Job([*rows], max_rounds=1)


def heap(setup: Setup) -> Job:
    ours = setup.clew("heap", seconds=setup.heap_seconds)

    def row(title: str, key: str) -> MemoryRow:
        first, last = (Figure(ours, f"{end}_{key}_bytes", "MB", 1e-6) for end in ("first", "last"))
        return MemoryRow(f"{title}, first to last tenth of {setup.heap_seconds:g} s of training", last, FLAT, first)

    resident = [row("Resident", "resident")] if sys.platform == "linux" else []
    return Job([row("Go heap in use", "heap"), *resident], max_rounds=1)


# Jobs that share a command are neighbours, since it runs only once in a round.
JOBS: dict[str, Callable[[Setup], Job]] = {
    "env": env,
    "env512": env512,
    "strided": lambda setup: network(setup, "strided"),
    "strided-threads": lambda setup: threads(setup, "strided"),
    "navigator": lambda setup: replace(network(setup, "navigator"), max_rounds=3),
    "navigator-threads": lambda setup: replace(threads(setup, "navigator"), max_rounds=3),
    "train": train,
    "mlp": mlp,
    "tracts": tracts,
    "getters": getters,
    "tracts-threads": tracts_threads,
    "prepare": prepare,
    "prepare-scaling": prepare_scaling,
    "memory": memory,
    "heap": heap,
}
