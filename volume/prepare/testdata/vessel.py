"""Writes the example's scan and mask: a bright, straight vessel of radius 7 mm."""

import nibabel
import numpy as np

x, y, z = np.indices((31, 31, 61))
mask = (np.hypot(x - 15, y - 15) < 7) & (abs(z - 30) < 26)
nibabel.save(nibabel.Nifti1Image((40 + 360 * mask).astype("i2"), np.eye(4)), "ct.nii.gz")
nibabel.save(nibabel.Nifti1Image(mask.astype("u1"), np.eye(4)), "vessel.nii.gz")
