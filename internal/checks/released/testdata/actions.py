"""Runs the PyTorch lines of examples/pytorch.md, as they stand, on the policy.safetensors in the working folder.

It reads {"shape": [...], "patches": [...]} from standard input, and prints the actions as a JSON list.
"""

import json
import sys
from pathlib import Path
from typing import Any

import torch

page = (Path(__file__).resolve().parents[4] / "examples" / "pytorch.md").read_text(encoding="utf-8")
names: dict[str, Any] = {}
exec(page.split("```python\n")[1].split("```")[0], names)

given = json.load(sys.stdin)
print(json.dumps(names["act"](torch.tensor(given["patches"]).reshape(given["shape"])).flatten().tolist()))
