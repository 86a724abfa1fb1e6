"""Checks Clew's path files against nibabel, trx-python and VTK. `make check-paths` runs it.

A case is a folder that holds points.json, which is a grid and paths in RAS millimetres.

    peers.py write DIR CASES     makes cases under DIR, with each peer's own files of the points
    peers.py check DIR [SCHEMA]  has the peers read the clew.* files that the Go tests put in each case

SCHEMA is a copy of Slicer's markups-schema-v1.0.3.json. Without it, a digest of its rules is used.
The case in cases/0 is what `peers.py write cases 1` and `go test -run Peers -cases testdata/cases` make.
"""

import csv
import itertools
import json
import sys
import zipfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import jsonschema
import nibabel as nib
import numpy as np
from trx import trx_file_memmap as trx
from vtkmodules.util import numpy_support
from vtkmodules.util.vtkAlgorithm import VTKPythonAlgorithmBase
from vtkmodules.vtkCommonCore import vtkIdList, vtkPoints, vtkStringArray
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline
from vtkmodules.vtkIOLegacy import vtkPolyDataReader, vtkPolyDataWriter
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader, vtkXMLPolyDataWriter

Array = Any

TO_LPS = np.array([-1, -1, 1])
VOXEL_ORDERS = ["".join(o) for axes in itertools.permutations(["LR", "PA", "SI"]) for o in itertools.product(*axes)]


def record(required: list[str], **keys: Any) -> dict[str, Any]:
    return {"type": "object", "required": required, "properties": keys, "additionalProperties": False}


def triple(**limits: float) -> dict[str, Any]:
    return {"type": "array", "minItems": 3, "maxItems": 3, "items": {"type": "number", **limits}}


def markups_digest() -> dict[str, Any]:
    """The schema's rules for the keys that Clew writes. Any other key fails, so that its rule gets added."""
    text, flag, size = {"type": "string"}, {"type": "boolean"}, {"type": "number", "minimum": 0}
    point = record([], id=text, position=triple(), positionStatus={"enum": ["undefined", "preview", "defined"]})
    colour = triple(minimum=0, maximum=1)
    markup = record(
        ["type"],
        type={"enum": ["Fiducial", "Line", "Angle", "Curve", "ClosedCurve", "Plane", "ROI"]},
        coordinateSystem={"enum": ["LPS", "RAS"]},
        coordinateUnits={"enum": ["mm", "um"]},
        locked=flag,
        controlPoints={"type": "array", "items": point},
        display=record([], selectedColor=colour, glyphScale=size, lineThickness=size, pointLabelsVisibility=flag),
    )
    return record(["@schema", "markups"], markups={"type": "array", "items": markup}, **{"@schema": text})


def make_affine(number: int, rng: Any) -> Array:
    """Case 0 is mildly oblique and mirrored, case 2 is at 45°, where axes have no clear names, and the rest vary."""
    if number == 0:
        rotation = nib.eulerangles.euler2mat(0.3, -0.2, 0.1) * [-1, 1, 1]
    elif number == 2:
        rotation = nib.eulerangles.euler2mat(np.pi / 4, 0, 0)
    else:
        rotation = np.linalg.qr(rng.normal(size=(3, 3)))[0] * rng.choice([-1, 1], 3)
    return nib.affines.from_matvec(rotation * [0.75, 1.5, 3], rng.uniform(-200, 200, 3)).astype(np.float32)


def write_nibabel(case: Path, paths: list[Array], header: dict[str, Any], orders: list[str]) -> None:
    plain = nib.streamlines.Tractogram(paths, affine_to_rasmm=np.eye(4))
    nib.streamlines.save(plain, case / "nibabel.tck")
    rich = plain.copy()
    if paths:
        rich.data_per_point["colour"] = [np.full((len(p), 2), 7) for p in paths]
        rich.data_per_streamline["weight"] = np.full((len(paths), 3), 9)
    for order in orders:
        nib.streamlines.save(rich, case / f"nibabel-{order}.trk", header={**header, "voxel_order": order})


def write_trx(case: Path, paths: list[Array], reference: Any) -> None:
    for positions, offsets, method in [
        (np.float16, np.uint32, zipfile.ZIP_STORED),
        (np.float32, np.uint64, zipfile.ZIP_DEFLATED),
        (np.float64, np.uint32, zipfile.ZIP_DEFLATED),
    ]:
        tractogram = nib.streamlines.Tractogram(paths, affine_to_rasmm=np.eye(4))
        types = {"positions": positions, "offsets": offsets, "dpv": {}, "dps": {}}
        file = trx.TrxFile.from_tractogram(tractogram, reference, types) if paths else trx.TrxFile()
        trx.save(file, str(case / f"trx-{positions.__name__}.trx"), method)
        file.close()


def polydata(paths: list[Array], space: str, dtype: Any) -> Any:
    """Stores the points last to first, beside the vertices and metadata that a reader must pass over."""
    flat = np.concatenate([np.zeros((0, 3)), *paths])[::-1]
    points, lines, vertices, data = vtkPoints(), vtkCellArray(), vtkCellArray(), vtkPolyData()
    points.SetData(numpy_support.numpy_to_vtk((flat if space == "RAS" else flat * TO_LPS).astype(dtype), deep=True))
    points.GetData().GetRange(-1)  # which is then written as METADATA
    indices = iter(range(len(flat) - 1, -1, -1))
    for path in paths:
        lines.InsertNextCell(len(path), list(itertools.islice(indices, len(path))))
        vertices.InsertNextCell(1, [0])
    data.SetPoints(points)
    data.SetLines(lines)
    data.SetVerts(vertices)
    return data


def add_fields(data: Any, space: str) -> None:
    """Names the frame as Slicer does, after other fields."""
    numbers = numpy_support.numpy_to_vtk(np.arange(6, dtype=np.int16).reshape(3, 2), deep=True)
    numbers.SetName("numbers")
    data.GetFieldData().AddArray(numbers)
    for name, value in [("note", "long " * 20), ("SPACE", space)]:
        strings = vtkStringArray()
        strings.SetName(name)
        strings.InsertNextValue(value)
        data.GetFieldData().AddArray(strings)


class Pieces(VTKPythonAlgorithmBase):
    """A source that hands a writer one piece at a time."""

    def __init__(self, pieces: list[Any]) -> None:
        super().__init__(nInputPorts=0, nOutputPorts=1, outputType="vtkPolyData")
        self.pieces = pieces

    def RequestInformation(self, request: Any, inputs: Any, outputs: Any) -> int:
        outputs.GetInformationObject(0).Set(self.CAN_HANDLE_PIECE_REQUEST(), 1)
        return 1

    def RequestData(self, request: Any, inputs: Any, outputs: Any) -> int:
        number = outputs.GetInformationObject(0).Get(vtkStreamingDemandDrivenPipeline.UPDATE_PIECE_NUMBER())
        vtkPolyData.GetData(outputs).ShallowCopy(self.pieces[number])
        return 1


def write_vtp(case: Path, paths: list[Array], number: int) -> None:
    """Each case has every way to store an array with every compressor. The other choices go round."""
    stores = itertools.product(["binary", "base64", "raw"], ["None", "ZLib", "LZ4", "LZMA"])
    others = list(itertools.product(["UInt32", "UInt64"], ["Little", "Big"], [np.float32, np.float64], [1, 2]))
    for i, (store, compressor) in enumerate([("ascii", "None"), *stores]):
        header, order, dtype, count = others[(7 * i + number) % len(others)]
        space = ["RAS", "LPS", "unnamed"][(i + number // len(others)) % 3]
        pieces = [polydata(part, space, dtype) for part in ([paths] if count == 1 else [paths[:1], paths[1:]])]
        for piece in pieces:
            radii = numpy_support.numpy_to_vtk(np.ones(piece.GetNumberOfPoints()), deep=True)
            radii.SetName("MaximumInscribedSphereRadius")
            piece.GetPointData().AddArray(radii)
            if space != "unnamed":
                add_fields(piece, space)
        source, writer = Pieces(pieces), vtkXMLPolyDataWriter()
        writer.SetInputConnection(source.GetOutputPort())
        writer.SetNumberOfPieces(count)
        mode = store.title() if store in ["ascii", "binary"] else "Appended"
        for setting in [f"DataModeTo{mode}", f"CompressorTypeTo{compressor}", f"HeaderTypeTo{header}"]:
            getattr(writer, f"Set{setting}")()
        getattr(writer, f"SetByteOrderTo{order}Endian")()
        writer.SetEncodeAppendedData(store == "base64")
        writer.SetIdType(64 if header == "UInt64" else 32)
        writer.SetBlockSize(48 if i % 2 else 32768)  # 48 bytes make several blocks, with a full or a short last one
        writer.SetFileName(str(case / f"vtk-{store}-{compressor}-{header}-{order}-{count}-{space}.vtp"))
        assert writer.Write(), case


def write_vtk(case: Path, paths: list[Array]) -> None:
    for (version, space), binary in itertools.product([(42, "RAS"), (51, "LPS"), (51, "field")], [False, True]):
        data = polydata(paths, "LPS" if space == "LPS" else "RAS", np.float32 if version == 42 else np.float64)
        writer = vtkPolyDataWriter()
        if space == "field":
            add_fields(data, "RAS")
        else:
            writer.SetHeader(f"3D Slicer output. SPACE={space}")
        writer.SetInputData(data)
        writer.SetFileVersion(version)
        writer.SetFileType(2 if binary else 1)
        writer.SetFileName(str(case / f"vtk-{version}-{space}-{'binary' if binary else 'ascii'}.vtk"))
        writer.Write()


def write_case(case: Path, number: int) -> None:
    """Case 1 has no paths. Coordinates are quarters of a millimetre, which float16 holds exactly."""
    rng = np.random.default_rng(number)
    affine, dims = make_affine(number, rng), (40, 30, 20)
    voxels = [rng.uniform(1, 18, (n, 3)) for n in ([] if number == 1 else [4, 1, 2])]
    paths = [np.round(4 * nib.affines.apply_affine(affine, v)) / 4 for v in voxels]
    case.mkdir(parents=True, exist_ok=True)
    truth = {"dims": dims, "affine": affine.tolist(), "paths": [p.tolist() for p in paths]}
    (case / "points.json").write_text(json.dumps(truth) + "\n")
    header = {"voxel_to_rasmm": affine, "dimensions": dims, "voxel_sizes": nib.affines.voxel_sizes(affine)}
    write_nibabel(case, paths, header, VOXEL_ORDERS if number else ["LAS", "RPI", "PSR"])
    write_trx(case, paths, nib.Nifti1Image(np.zeros(dims, np.uint8), affine))
    write_vtk(case, paths)
    write_vtp(case, paths, number)


def read_vtk(file: Path) -> list[Array]:
    is_xml = file.suffix == ".vtp"
    reader, ids, paths = vtkXMLPolyDataReader() if is_xml else vtkPolyDataReader(), vtkIdList(), []
    complaints: list[str] = []
    for event in ["ErrorEvent", "WarningEvent"]:
        reader.AddObserver(event, lambda _, name: complaints.append(name))
    reader.SetFileName(str(file))
    reader.Update()
    data = reader.GetOutput()
    assert not complaints, file
    if is_xml:
        ElementTree.parse(file)
        assert data.GetFieldData().GetAbstractArray("SPACE").GetValue(0) == "RAS", file
    else:
        assert "SPACE=RAS" in reader.GetHeader(), file
    for i in range(data.GetNumberOfLines()):
        data.GetCellPoints(i, ids)
        paths.append([data.GetPoint(ids.GetId(j)) for j in range(ids.GetNumberOfIds())])
    return paths


def read_markups(file: Path, schema: dict[str, Any]) -> list[Array]:
    content = json.loads(file.read_text())
    jsonschema.Draft7Validator(schema).validate(content)
    assert all(m["coordinateSystem"] == "LPS" for m in content["markups"]), file
    return [[c["position"] for c in m["controlPoints"]] * TO_LPS for m in content["markups"]]


def read_csv(file: Path) -> list[Array]:
    rows = csv.DictReader(file.read_text().splitlines())
    return [[[float(r[a]) for a in "xyz"] for r in group] for _, group in itertools.groupby(rows, lambda r: r["path"])]


def check_case(case: Path, schema: dict[str, Any]) -> float:
    """Returns the largest error in millimetres."""
    truth = json.loads((case / "points.json").read_text())
    trk, zipped = nib.streamlines.load(case / "clew.trk"), trx.load(str(case / "clew.trx"))
    header = trk.header
    assert header["voxel_order"].decode() == "".join(nib.aff2axcodes(header["voxel_to_rasmm"])), case
    assert np.allclose(header["voxel_sizes"], nib.affines.voxel_sizes(header["voxel_to_rasmm"])), case
    if np.allclose(header["voxel_to_rasmm"], truth["affine"]):
        assert list(header["dimensions"]) == truth["dims"], case
    else:
        assert nib.affines.obliquity(np.array(truth["affine"])).max() > np.pi / 4 - 1e-3, case
    if truth["paths"]:
        assert np.allclose(zipped.header["VOXEL_TO_RASMM"], truth["affine"]), case
        assert list(zipped.header["DIMENSIONS"]) == truth["dims"], case
    worst = 0.0
    for extension, paths in {
        "trk": trk.streamlines,
        "trx": zipped.streamlines,
        "tck": nib.streamlines.load(case / "clew.tck").streamlines,
        "vtk": read_vtk(case / "clew.vtk"),
        "vtp": read_vtk(case / "clew.vtp"),
        "mrk.json": read_markups(case / "clew.mrk.json", schema),
        "csv": read_csv(case / "clew.csv"),
    }.items():
        for got, want in zip(paths, truth["paths"], strict=True):
            np.testing.assert_allclose(got, want, rtol=0, atol=1e-3, err_msg=f"{case}/clew.{extension}")
            worst = max(worst, float(np.abs(np.asarray(got) - want).max()))
    zipped.close()
    return worst


def main() -> None:
    match sys.argv[1:]:
        case ["write", folder, count]:
            for number in range(int(count)):
                write_case(Path(folder, str(number)), number)
        case ["check", folder, *given] if len(given) < 2:
            schema = json.loads(Path(given[0]).read_text()) if given else markups_digest()
            errors = [check_case(case, schema) for case in Path(folder).iterdir()]
            print(f"{len(errors)} cases in {folder} agree within {max(errors):.1e} mm")
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
