"""Writes pytorch.json: each network's tensor shapes in PyTorch, and its outputs for weights from a formula.

python pytorch.py                # writes pytorch.json
python pytorch.py POLICY_FILE    # checks that a policy's actor loads into the nn.Sequential of its network
"""

import json
import math
import sys
from pathlib import Path

import torch
from safetensors import safe_open  # type: ignore[import-not-found, unused-ignore]
from torch import nn

SIDES = {"small": 8, "strided": 32, "navigator": 32}


def sequential(name: str, outputs: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    if name == "small":
        layers += [nn.Conv3d(3, 16, 2, stride=2), nn.ReLU(), nn.Flatten()]
        layers += [nn.Linear(1024, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, outputs)]
    elif name == "strided":
        for cin, cout in ((3, 16), (16, 32), (32, 64)):
            layers += [nn.Conv3d(cin, cout, 3, stride=2, padding=1), nn.ReLU()]
        layers += [nn.Flatten(), nn.Linear(4096, 256), nn.ReLU(), nn.Linear(256, outputs)]
    else:
        for cin, cout in ((3, 16), (16, 32), (32, 64)):
            layers += [nn.Conv3d(cin, cout, 3, padding=1, bias=False), nn.GroupNorm(cout // 2, cout), nn.GELU()]
            layers += [nn.Conv3d(cout, cout, 2, stride=2, bias=False)]
        layers += [nn.Flatten(), nn.Linear(4096, 512), nn.GELU(), nn.Linear(512, outputs)]
    return nn.Sequential(*layers)


def formula(name: str, shape: tuple[int, ...], scale: float) -> torch.Tensor:
    """Values in (-scale, scale) that depend on the tensor's name, as in network_test.go."""
    i = torch.arange(math.prod(shape)) + sum(name.encode())
    return (((i * i * 31 + i * 17) % 65521 / 32760.5 - 1) * scale).reshape(shape).double()


def reference(name: str) -> dict[str, object]:
    actor = sequential(name, 6)
    shared = name != "navigator"
    critic = nn.Sequential(nn.Linear(actor[-1].in_features, 1)) if shared else sequential(name, 1)
    both = nn.ModuleDict({"actor": actor, "critic": critic}).double()
    shapes = {key: tuple(value.shape) for key, value in both.state_dict().items()}
    both.load_state_dict({key: formula(key, s, math.sqrt(6 / math.prod(s[1:])) / 2) for key, s in shapes.items()})

    x = formula("observations", (2, 3, *[SIDES[name]] * 3), 8)
    values = critic(actor[:-1](x) if shared else x)
    return {"shapes": shapes, "logits": actor(x).flatten().tolist(), "values": values.flatten().tolist()}


def check(path: str) -> None:
    with safe_open(path, "pt") as f:
        actor = {key.removeprefix("actor."): f.get_tensor(key) for key in f.keys() if key.startswith("actor.")}
        print(sequential(f.metadata()["network"], 6).load_state_dict(actor))


if __name__ == "__main__":
    if len(sys.argv) > 1:
        check(sys.argv[1])
    else:
        lines = [f'"{name}": {json.dumps(reference(name))}' for name in SIDES]
        Path(__file__).with_suffix(".json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
