"""Writes dicom/: the volume of formats/itk.nrrd as DICOM series, as SimpleITK and pydicom store them."""

from pathlib import Path

import numpy as np
import SimpleITK as sitk
from pydicom import Dataset, dcmread, dcmwrite, uid

here = Path(__file__).parent
image = sitk.ReadImage(here / "formats" / "itk.nrrd")
directions = np.reshape(image.GetDirection(), (3, 3))


def decimals(values: object) -> str:
    return "\\".join(f"{v:.8f}" for v in np.ravel(values))


def item(**elements: object) -> list[Dataset]:
    dataset = Dataset()
    dataset.update(elements)
    return [dataset]


def path(series: str, k: int) -> Path:
    (here / "dicom" / series).mkdir(parents=True, exist_ok=True)
    return here / "dicom" / series / f"{k}.dcm"


writer = sitk.ImageFileWriter()
writer.KeepOriginalImageUIDOn()
for k in range(image.GetDepth()):
    plane = image[:, :, k]
    plane.SetMetaData("0008|0060", "CT")
    plane.SetMetaData("0020|000d", "2.25.1")
    plane.SetMetaData("0020|000e", "2.25.2")
    plane.SetMetaData("0020|0032", decimals(image.TransformIndexToPhysicalPoint((0, 0, k))))
    plane.SetMetaData("0020|0037", decimals(directions.T[:2]))
    writer.SetFileName(str(path("itk", k)))
    writer.Execute(plane)

slices = [dcmread(path("itk", k)) for k in range(image.GetDepth())]
for k, one in enumerate(slices):
    # Sequences of undefined length, which hold a position that is not the slice's.
    one.ReferencedImageSequence = item(SeriesNumber=9, ImagePositionPatient=[9, 9, 9], ReferencedSeriesSequence=item())
    one["ReferencedImageSequence"].is_undefined_length = True
    one.ReferencedImageSequence[0].is_undefined_length_sequence_item = True
    pixels = one.pixel_array
    for name, syntax, order in [("implicit", uid.ImplicitVRLittleEndian, "<"), ("big", uid.ExplicitVRBigEndian, ">")]:
        one.file_meta.TransferSyntaxUID = syntax
        one.PixelData = pixels.astype(order + "i2").tobytes()
        dcmwrite(path(name, k), one, implicit_vr=order == "<", little_endian=order == "<", force_encoding=True)

    packed = dcmread(path("itk", k))
    packed.compress(uid.RLELossless, generate_instance_uid=False)
    packed.save_as(path("rle", k))

frames = dcmread(path("itk", 0))
frames.SOPClassUID = uid.EnhancedCTImageStorage
frames.NumberOfFrames = len(slices)
frames.PixelData = sitk.GetArrayFromImage(image).tobytes()
frames.SharedFunctionalGroupsSequence = item(
    PixelMeasuresSequence=item(PixelSpacing=frames.PixelSpacing, SliceThickness=image.GetSpacing()[2]),
    PlaneOrientationSequence=item(ImageOrientationPatient=frames.ImageOrientationPatient),
)
frames.PerFrameFunctionalGroupsSequence = [
    item(PlanePositionSequence=item(ImagePositionPatient=one.ImagePositionPatient))[0] for one in slices
]
del frames.PixelSpacing, frames.ImageOrientationPatient, frames.ImagePositionPatient
frames.save_as(path("frames", 0))
