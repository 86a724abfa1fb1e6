"""Writes foreign.npz: a case as NumPy saves it, in awkward dtypes and orders. case_test.go knows the values."""

import numpy as np

z, y, x = np.indices((3, 4, 5))
ramp = 100 * z + 10 * y + x
seg = (z == 1) & (y == 2)
np.savez_compressed(
    "foreign.npz",
    image=np.asfortranarray((ramp - 1000).astype(">i2")),
    wall_map=(ramp / 4).astype("f2"),
    seg=np.asfortranarray(seg.astype("u1") * 255),
    gdt_start=np.asfortranarray(np.where(seg, x, -np.inf)),
    gdt_end=np.where(seg, 4 - x, np.inf).astype(">f4"),
    local_peaks=np.asfortranarray(np.array([[1, 2, 2], [0, 3, 4]], ">u8")),
    start_coord=(1, 2, 0),
    end_coord=np.array([[1.0, 2.0, 4.0]], "f4"),
    preparation='{"wall_filter": "edge", "note": "µ"}',
    unused={"pickled": True},
)
