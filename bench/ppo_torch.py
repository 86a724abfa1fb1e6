"""The default recipe's learner in PyTorch with an environment that costs nothing: a ceiling for any PyTorch trainer.

Observations come pre-arranged so that the 2x2x2 convolution is one matrix product, its fastest form here.

    python ppo_torch.py [ENVS]    # prints one JSON line
"""

import json
import sys

import torch
from torch import Tensor, nn
from torch_timing import DEVICE, seconds_by_mode

STEPS, EPOCHS, MINIBATCHES = 8, 2, 4


class Small(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(nn.Linear(24, 16), nn.ReLU(), nn.Flatten()),
            *(nn.Linear(1024, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, 7)),
        )

    def forward(self, obs: Tensor) -> tuple[torch.distributions.Beta, Tensor]:
        out = self.layers(obs)
        mean, kappa = out[:, :3].sigmoid(), 12 * out[:, 3:6].clamp(-3, 1).exp()
        return torch.distributions.Beta(1 + mean * kappa, 1 + (1 - mean) * kappa, validate_args=False), out[:, 6]


def iteration(net: Small, optimiser: torch.optim.Optimizer, obs: Tensor, reward: Tensor) -> None:
    with torch.no_grad():
        rollout = []
        for t in range(STEPS):
            policy, value = net(obs[t])
            action = policy.sample().clamp(1e-4, 1 - 1e-4)
            rollout.append((action, policy.log_prob(action).sum(1), value))
        action, old_logp, value = map(torch.stack, zip(*rollout, strict=True))
        advantage, running, following = torch.empty_like(value), 0, net(obs[STEPS])[1]
        for t in reversed(range(STEPS)):
            advantage[t] = running = reward[t] + 0.95 * following - value[t] + 0.95 * 0.6 * running
            following = value[t]
        returns = advantage + value
        advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
    batch = [x.flatten(0, 1) for x in (obs[:STEPS], action, old_logp, advantage, returns)]
    for _ in range(EPOCHS):
        for rows in torch.randperm(reward.numel(), device=DEVICE).chunk(MINIBATCHES):
            seen, action, old_logp, advantage, returns = (x.index_select(0, rows) for x in batch)
            policy, value = net(seen)
            ratio = (policy.log_prob(action).sum(1) - old_logp).exp()
            surrogate = torch.min(ratio * advantage, ratio.clamp(0.8, 1.2) * advantage).mean()
            loss = 0.5 * ((value - returns) ** 2).mean() - surrogate
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(net.parameters(), 0.5, foreach=True)
            optimiser.step()


def main(envs: int) -> None:
    torch.set_flush_denormal(True)
    net = Small().to(DEVICE)
    optimiser = torch.optim.Adam(net.parameters(), 1e-3, eps=1e-5, fused=True, capturable=DEVICE == "cuda")
    obs, reward = torch.randn(STEPS + 1, envs, 64, 24, device=DEVICE), torch.randn(STEPS, envs, device=DEVICE)
    times = seconds_by_mode(lambda: iteration(net, optimiser, obs, reward), warm_up=5, rounds=20)
    rates = {f"{mode}steps_per_s": round(envs * STEPS / seconds) for mode, seconds in times.items()}
    print(json.dumps(dict(peer="pytorch", device=DEVICE, **rates)))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 128)
