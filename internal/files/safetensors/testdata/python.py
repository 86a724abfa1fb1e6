"""Writes python.safetensors with the format's reference implementation."""

from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

tensors = {
    "bias": np.array([-1.5, np.inf], np.float32),
    "empty": np.zeros((0, 3), np.float32),
    "scalar": np.array(0.25, np.float32),
    "weight": np.arange(6, dtype=np.float32).reshape(2, 3),
}
save_file(tensors, Path(__file__).with_suffix(".safetensors"), {"patch": "8³"})
