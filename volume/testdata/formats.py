"""Writes formats/: one small oblique, mirrored volume as nibabel, pynrrd, SimpleITK and VTK store it."""

from pathlib import Path

import nibabel as nib
import nrrd
import numpy as np
import SimpleITK as sitk
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkIOImage import vtkMetaImageWriter

out = Path(__file__).parent / "formats"
data = np.arange(24, dtype="int16").reshape((4, 3, 2), order="F") * 10 - 50
affine = np.array([[1, -4, -4, 10], [2, -2, 4, -20], [2, 4, -2, 30], [0, 0, 0, 1]], float) * [1, 1, -1.5, 1]
lps = np.diag([-1, -1, 1, 1]) @ affine

for name, kind, order in [
    ("big.nii", nib.Nifti1Image, ">"),
    ("big2.nii.gz", nib.Nifti2Image, ">"),
    ("pair.hdr", nib.Nifti1Pair, "<"),
    ("pair2.hdr.gz", nib.Nifti2Pair, ">"),
]:
    kind(data, affine, kind.header_class(endianness=order), dtype="int16").to_filename(out / name)
image = nib.Nifti1Image(data[..., None, None], None)
image.set_qform(np.diag([1e3, 1e3, 1e3, 1]) @ affine, 1)
image.header.set_xyzt_units("micron", "sec")
image.to_filename(out / "qform-microns.nii")

spacing = np.linalg.norm(lps[:3, :3], axis=0)
image = sitk.GetImageFromArray(data.T)
image.SetSpacing(spacing)
image.SetDirection((lps[:3, :3] / spacing).ravel())
image.SetOrigin(lps[:3, 3])
for name in ["itk.nii.gz", "itk.nrrd", "itk-detached.nhdr", "itk-pair.hdr"]:
    sitk.WriteImage(image, out / name, useCompression=name.endswith((".gz", ".nhdr")))
sitk.WriteImage(image, out / "itk.mha", useCompression=True)
sitk.WriteImage(sitk.Cast(image, sitk.sitkInt64), out / "itk.mhd")
sitk.WriteImage(sitk.Compose(image, image + 1), out / "itk-channels.mha")
sitk.WriteImage(sitk.JoinSeries(image, image + 1), out / "itk-4d.mha")

for name, direction in [("vtk.mhd", np.diag([1, -1, 1])), ("vtk-oblique.mha", lps[:3, :3] / spacing)]:
    grid = vtkImageData()
    grid.SetDimensions(data.shape)
    grid.SetSpacing(spacing)
    grid.SetOrigin(lps[:3, 3])
    grid.SetDirectionMatrix(direction.ravel())
    grid.GetPointData().SetScalars(numpy_to_vtk(data.ravel(order="F"), deep=True))
    writer = vtkMetaImageWriter()
    writer.SetInputData(grid)
    writer.SetFileName(str(out / name))
    writer.Write()


def header(space: str, signs: list[int], scale: float = 1) -> dict[str, object]:
    a = np.diag(signs) @ affine[:3] * scale
    return {"space": space, "space directions": a[:, :3].T, "space origin": a[:, 3]}


nrrd.write(str(out / "ras.nrrd"), data.astype(">f8"), header("RAS", [1, 1, 1]) | {"encoding": "bzip2"})
nrrd.write(
    str(out / "las-metres.nrrd"),
    data,
    header("left-anterior-superior", [-1, 1, 1], 1e-3) | {"encoding": "ascii", "space units": ["m"] * 3},
)
