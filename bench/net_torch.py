"""The benchmark policy networks in PyTorch, float32, channels-last (its fastest layout on a CPU).

python net_torch.py strided|navigator [BATCH]    # prints one JSON line
"""

import json
import statistics
import sys
import time
from collections.abc import Callable

import torch
from torch import nn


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


def median_ms(run: Callable[[], None], device: str) -> float:
    times = []
    for _ in range(6):
        start = time.perf_counter()
        run()
        if device == "cuda":
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return round(1e3 * statistics.median(times[1:]), 2)


def main(name: str, batch: int) -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    place = dict(device=device, memory_format=torch.channels_last_3d)
    net = {"strided": strided, "navigator": navigator}[name]().to(**place)
    obs = torch.rand(batch, 3, 32, 32, 32).to(**place)

    @torch.no_grad()
    def forward() -> None:
        net(obs)

    def forward_backward() -> None:
        net.zero_grad()
        net(obs).sum().backward()

    times = dict(forward_ms=median_ms(forward, device), forward_backward_ms=median_ms(forward_backward, device))
    print(json.dumps(dict(peer="pytorch", device=device, net=name, batch=batch, **times)))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 64)
