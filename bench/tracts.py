"""Times one whole process of tracking, Clew's or MRtrix's, on the field of `clew bench tracts`."""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

# Seeds along each side of a voxel: enough for several seconds of Clew, so that starting up hardly counts.
SEED_GRID = 3
STEP_MM, MAX_ANGLE_DEG, THRESHOLD = 1, 30, 0.25
POINT_BYTES = 12
MRTRIX = ("iFOD1", "iFOD2")


def inputs(clew: str, scratch: Path) -> Path:
    folder = scratch / "tracts"
    if not folder.exists():
        save = ["bench", "tracts", "--seed-grid", str(SEED_GRID), "--seconds", "0", "--save", str(folder)]
        subprocess.run([clew, *save], stdout=sys.stderr, check=True)
    return folder


def clew_flags(getter: str) -> str:
    """The getters csa and opdt are boot with that model."""
    source = f"--sh sh.nii --basis tournier07 --getter {getter}"
    if getter in ("csa", "opdt"):
        source = f"--dwi dwi.nii --bvals bvals --bvecs bvecs --model {getter}"
    return f"{source} --stop stop.nii --threshold {THRESHOLD} --step {STEP_MM} --device cpu"


def clew_command(clew: str, getter: str, threads: int) -> list[str]:
    # The slower getters take one seed in each voxel.
    seeds = f"--seeds seeds.txt --max-angle {MAX_ANGLE_DEG}" if getter in ("det", "prob") else "--seed-mask seeds.nii"
    return [clew, "tracts", *f"{clew_flags(getter)} {seeds} --threads {threads} --out out.tck".split()]


def mrtrix_command(algorithm: str, threads: int) -> list[str]:
    # With -nthreads 0 it does without its queues. -select 0 makes it try each seed once, and -minlength 0 keeps
    # all that it tracks.
    flags = (
        f"sh.nii out.tck -algorithm {algorithm} -mask mask.nii -select 0 -minlength 0 -step {STEP_MM} -quiet "
        f"-nthreads {threads if threads > 1 else 0} -seed_grid_per_voxel seeds.nii "
    )
    flags += f"{SEED_GRID} -angle {MAX_ANGLE_DEG}" if algorithm == "iFOD1" else "1"
    return ["tckgen", *flags.split()]


def count_points(tck: Path) -> int:
    """Counts from the header and the size: each streamline ends in a row of NaN, and the file in one of infinity."""
    with tck.open("rb") as file:
        header = dict(line.decode().partition(":")[::2] for line in iter(file.readline, b"END\n"))
    return (tck.stat().st_size - int(header["file"].split()[1])) // POINT_BYTES - int(header["count"]) - 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", choices=("det", "prob", "ptt", "csa", "opdt", *MRTRIX))
    parser.add_argument("clew", type=os.path.abspath, help="the clew binary")
    parser.add_argument("scratch", type=Path, help="a folder for the inputs and the output")
    parser.add_argument("threads", type=int)
    options = parser.parse_args()

    folder = inputs(options.clew, options.scratch)
    if sys.platform == "linux":
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.threads])

    program, threads = options.program, options.threads
    command = mrtrix_command(program, threads) if program in MRTRIX else clew_command(options.clew, program, threads)
    out, before, start = folder / "out.tck", os.times(), time.perf_counter()
    subprocess.run(command, cwd=folder, stdout=sys.stderr, check=True)
    seconds, after, points = time.perf_counter() - start, os.times(), count_points(out)
    out.unlink()
    cpu_seconds = after.children_user + after.children_system - before.children_user - before.children_system
    print(json.dumps({"points_per_s": points / seconds, "points": points, "cpu_seconds": cpu_seconds}))


if __name__ == "__main__":
    main()
