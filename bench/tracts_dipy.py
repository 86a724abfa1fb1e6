"""Times DIPY's parallel transport or residual bootstrap on the field of `clew bench tracts`, or compares Clew's."""

import argparse
import json
import math
import subprocess
import time
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path

import nibabel
import numpy as np
from dipy.core.gradients import gradient_table
from dipy.data import default_sphere
from dipy.direction import BootDirectionGetter, ProbabilisticDirectionGetter
from dipy.reconst.shm import CsaOdfModel, OpdtModel, sh_to_sf
from dipy.tracking.local_tracking import LocalTracking
from dipy.tracking.stopping_criterion import ThresholdStoppingCriterion
from dipy.tracking.tracker import ptt_tracking
from dipy.tracking.utils import density_map
from scipy.ndimage import map_coordinates
from tracts import STEP_MM, THRESHOLD, clew_flags, inputs

MODELS = {"csa": CsaOdfModel, "opdt": OpdtModel}
VOXEL_MM, ORDER, BOOT_ANGLE_DEG, PTT_ANGLE_DEG = 2, 6, 60, 20
# DIPY bounds the curvature by a step in voxels, and then takes it per millimetre. This gives it Clew's bound.
DIPY_PTT_ANGLE_DEG = math.degrees(2 * math.asin(math.tan(math.radians(PTT_ANGLE_DEG) / 2) / VOXEL_MM))

Tracker = Callable[[np.ndarray, int], Iterable[np.ndarray]]


def in_voxels(image: nibabel.Nifti1Image, points: np.ndarray) -> np.ndarray:
    return (points - image.affine[:3, 3]) / VOXEL_MM


def tracker(folder: Path, getter: str, like_clew: bool = False) -> Tracker:
    """Does all that comes before tracking. Evaluating the fODFs beforehand makes DIPY a third faster.

    Unless like_clew, its parallel transport starts on the highest peak alone, and keeps the point that stops it.
    """
    stop = nibabel.load(folder / "stop.nii")
    values = stop.get_fdata()
    criterion = ThresholdStoppingCriterion(values, THRESHOLD)
    if getter == "ptt":
        sh = nibabel.load(folder / "sh.nii").get_fdata()
        sf = sh_to_sf(sh, default_sphere, sh_order_max=8, basis_type="tournier07", legacy=False).clip(0)
        rules = {"step_size": STEP_MM, "max_angle": DIPY_PTT_ANGLE_DEG, "min_len": 0, "nbr_threads": 1}
        field = {"sf": sf, "sphere": default_sphere}
        if not like_clew:
            return lambda seeds, run: ptt_tracking(seeds, criterion, stop.affine, random_seed=run, **field, **rules)
        peaks = ProbabilisticDirectionGetter.from_pmf(sf, PTT_ANGLE_DEG, default_sphere)

        def from_every_peak(seeds: np.ndarray, run: int) -> Iterable[np.ndarray]:
            pairs = [(s, d) for s in seeds for d in peaks.initial_direction(in_voxels(stop, s))]
            starts, directions = (np.array(column) for column in zip(*pairs, strict=True))
            tracked = ptt_tracking(
                starts, criterion, stop.affine, seed_directions=directions, random_seed=run, **field, **rules
            )
            return [
                s[map_coordinates(values, in_voxels(stop, s).T, order=1, mode="nearest") > THRESHOLD] for s in tracked
            ]

        return from_every_peak

    table = gradient_table(np.loadtxt(folder / "bvals"), bvecs=np.loadtxt(folder / "bvecs"))
    series, model = nibabel.load(folder / "dwi.nii").get_fdata(), MODELS[getter](table, ORDER)
    boot = BootDirectionGetter.from_data(series, model, BOOT_ANGLE_DEG, sphere=default_sphere, sh_order=ORDER)

    def track(seeds: np.ndarray, run: int) -> Iterable[np.ndarray]:
        np.random.seed(run)
        return LocalTracking(boot, criterion, seeds, stop.affine, step_size=STEP_MM)

    return track


def density(folder: Path, streamlines: list[np.ndarray]) -> np.ndarray:
    stop = nibabel.load(folder / "stop.nii")
    first = stop.affine[:3, 3]
    last = first + VOXEL_MM * (np.array(stop.shape) - 1)
    return density_map([s.clip(first, last) for s in streamlines], stop.affine, stop.shape)


def compare(clew: str, folder: Path, getter: str, seeds: np.ndarray) -> None:
    """Prints the correlations of the density maps, where any is over 0, and saves those of DIPY's two runs."""
    track = tracker(folder, getter, like_clew=True)
    runs = [[s for s in track(seeds, run) if len(s) > 1] for run in (1, 2)]
    np.savetxt(folder / "compared.txt", seeds)
    np.savetxt(folder / "sphere.txt", default_sphere.vertices)
    flags = f"{clew_flags(getter)} --sphere sphere.txt --seeds compared.txt --out compared.tck"
    subprocess.run([clew, "tracts", *flags.split()], cwd=folder, capture_output=True, check=True)
    runs.append(list(nibabel.streamlines.load(folder / "compared.tck").streamlines))
    maps = np.array([density(folder, run) for run in runs])
    both = np.moveaxis(maps[:2], 0, -1).astype(np.int16)
    nibabel.save(nibabel.Nifti1Image(both, nibabel.load(folder / "stop.nii").affine), folder / f"{getter}.nii.gz")
    r = np.corrcoef(maps[:, maps.any(axis=0)])
    means = [round(float(np.mean([len(s) for s in run])), 2) for run in runs]
    counts = [len(run) for run in runs]
    print(json.dumps({"dipy": r[0, 1], "clew": list(r[2, :2]), "streamlines": counts, "points": means}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("getter", choices=("ptt", *MODELS))
    parser.add_argument("clew", type=Path, help="the clew binary")
    parser.add_argument("scratch", type=Path, help="a folder for the inputs and the output")
    parser.add_argument("--compare", action="store_true", help="compare density maps, from every 27th seed")
    options = parser.parse_args()
    warnings.simplefilter("ignore", PendingDeprecationWarning)

    clew = str(options.clew.absolute())
    folder = inputs(clew, options.scratch)
    seeds = np.loadtxt(folder / "seeds.txt")
    if options.compare:
        compare(clew, folder, options.getter, seeds[13::27])
        return
    track, start = tracker(folder, options.getter), time.perf_counter()
    points = sum(len(s) for s in track(seeds[::97], 1))
    print(json.dumps({"points_per_s": points / (time.perf_counter() - start), "points": points}))


if __name__ == "__main__":
    main()
