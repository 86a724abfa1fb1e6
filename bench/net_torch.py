"""The benchmark policy networks in PyTorch, float32, channels-last (its fastest layout on a CPU).

python net_torch.py strided|navigator [BATCH]    # prints one JSON line
"""

import json
import sys

import torch
from torch import nn
from torch_timing import DEVICE, seconds_by_mode


def strided() -> nn.Module:
    layers: list[nn.Module] = []
    for cin, cout in ((3, 16), (16, 32), (32, 64)):
        layers += [nn.Conv3d(cin, cout, 3, stride=2, padding=1), nn.ReLU()]
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(4096, 256), nn.ReLU(), nn.Linear(256, 6))


def navigator() -> nn.Module:
    layers: list[nn.Module] = []
    for cin, cout in ((3, 16), (16, 32), (32, 64)):
        layers += [
            nn.Conv3d(cin, cout, 3, padding=1, bias=False),
            nn.GroupNorm(cout // 2, cout),
            nn.GELU(),
            nn.Conv3d(cout, cout, 2, stride=2, bias=False),
        ]
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(4096, 512), nn.GELU(), nn.Linear(512, 6))


def main(name: str, batch: int) -> None:
    place = dict(device=DEVICE, memory_format=torch.channels_last_3d)
    net = {"strided": strided, "navigator": navigator}[name]().to(**place)
    obs = torch.rand(batch, 3, 32, 32, 32).to(**place)

    @torch.no_grad()
    def forward() -> None:
        net(obs)

    def forward_backward() -> None:
        net.zero_grad()
        net(obs).sum().backward()

    times = {
        f"{mode}{run.__name__}_ms": round(1e3 * seconds, 4)
        for run in (forward, forward_backward)
        for mode, seconds in seconds_by_mode(run, warm_up=1, rounds=5).items()
    }
    print(json.dumps(dict(peer="pytorch", device=DEVICE, net=name, batch=batch, **times)))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 64)
