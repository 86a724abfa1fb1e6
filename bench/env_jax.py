"""The reference rules in hand-tuned JAX: the fastest other implementation of the environment we know.

It touches only local windows, stamps the path mask with an episode number so that a reset is O(1),
keeps the Dice counts incrementally, and runs under vmap + scan with donated buffers.
Cubic volumes, patch 32, radius 3, step 10, random actions.

    python env_jax.py SIZE BATCH    # prints one JSON line
"""

import json
import sys
import time

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

type Arrays = dict[str, Array]
type Carry = tuple[Array, Array, Arrays, Array]  # path mask, episode number, state, the mask's patch
type Scanned = tuple[tuple[Carry, Array], tuple[Array, Array, Array]]  # (carry, obs), (reward, done, obs centre)

WINDOW = 17  # longest move plus the sphere's diameter
PATCH = 32
THETA = 3**0.5 * 10


def make_case(n: int) -> Arrays:
    """A ball of lumen with random texture; the content does not affect the timing."""
    rng = np.random.default_rng(0)
    z, y, x = np.ogrid[:n, :n, :n]
    ends = np.array([[n // 2 - 8] * 3, [n // 2 + 8] * 3], np.int32)
    seg = (z - n / 2) ** 2 + (y - n / 2) ** 2 + (x - n / 2) ** 2 < (0.42 * n) ** 2

    def gdt(p: np.ndarray) -> np.ndarray:
        distance = np.sqrt((z - p[0]) ** 2 + (y - p[1]) ** 2 + (x - p[2]) ** 2)
        return np.where(seg, distance, -np.inf).astype(np.float32)

    peaks = np.unique(rng.integers(n // 2 - 12, n // 2 + 12, (256, 3)), axis=0).astype(np.int32)
    peak_id = np.full((n,) * 3, len(peaks), np.int16)
    peak_id[tuple(peaks.T)] = np.arange(len(peaks))
    case = dict(
        image=rng.random((n,) * 3, np.float32),
        wall=rng.random((n,) * 3, np.float32) * 0.03,
        seg=seg,
        gdt=np.stack([gdt(ends[1]), gdt(ends[0])]),
        peak_id=peak_id,
        peaks=peaks,
        ends=ends,
        volume=np.float32(seg.sum()),
    )
    return jax.tree.map(jnp.asarray, case)


def window(volume: Array, origin: Array, size: int) -> Array:
    return lax.dynamic_slice(volume, origin, (size,) * 3)


def spheres(points: Array, origin: Array) -> Array:
    """Union of radius-3 spheres inside a window, built as one row of bits per (z, y)."""
    p = (points - origin)[:, :, None, None]
    axis = jnp.arange(WINDOW)
    left = 9 - (axis[:, None] - p[:, 0]) ** 2 - (axis[None, :] - p[:, 1]) ** 2
    row = jnp.where(left >= 9, 127, jnp.where(left >= 4, 62, jnp.where(left >= 1, 28, jnp.where(left >= 0, 8, 0))))
    rows = lax.reduce((row << p[:, 2]) >> 3, 0, lax.bitwise_or, (0,))
    return (rows[..., None] >> axis) & 1 > 0


def draw_start(key: Array, case: Arrays) -> tuple[Array, Array]:
    u = jax.random.uniform(key, (3,))
    forward = ((u[0] < 0.4) | ((u[0] < 0.6) & (u[1] < 0.5))).astype(int)
    peak = case["peaks"][(u[2] * len(case["peaks"])).astype(int)]
    return jnp.where((u[0] >= 0.4) & (u[0] < 0.6), peak, case["ends"][1 - forward]), forward


def fresh(pos: Array, forward: Array, case: Arrays) -> tuple[Arrays, Array, Array]:
    origin = jnp.clip(pos - 3, 0, case["seg"].shape[0] - WINDOW)
    ball = spheres(pos[None], origin)
    peaks = len(case["peaks"])
    state = dict(
        pos=pos,
        forward=forward,
        time=jnp.int32(0),
        best=case["gdt"][forward, pos[0], pos[1], pos[2]],
        live=jnp.arange(peaks + 1) < peaks,
        drawn=ball.sum(),
        covered=(ball & window(case["seg"], origin, WINDOW)).sum(),
    )
    return state, origin, ball


def init(pos: Array, forward: Array, case: Arrays) -> Carry:
    state, origin, ball = fresh(pos, forward, case)
    mask = lax.dynamic_update_slice(jnp.zeros(case["seg"].shape, jnp.uint16), ball.astype(jnp.uint16), origin)
    return mask, jnp.uint16(1), state, window(mask, jnp.maximum(pos - PATCH // 2, 0), PATCH)


def step(carry: Carry, action: Array, restart: tuple[Array, Array], case: Arrays) -> tuple[Carry, Array, Array, Array]:
    mask, episode, s, patch = carry
    n, pos = mask.shape[0], s["pos"]
    move = jnp.round((2 * action - 1) * 10).astype(int)
    to = pos + move
    invalid = (move == 0).all() | (to < 0).any() | (to >= n).any()

    # The 256 samples hold at most 31 distinct voxels; keep each once, with its count.
    samples = jnp.round(pos + move * (jnp.arange(256) / 256)[:, None]).astype(int)
    first = (jnp.abs(samples - pos).sum(1)[None] < jnp.arange(32)[:, None]).sum(1)
    count = jnp.diff(first, append=256)
    line = jnp.where(invalid, pos, samples[first.clip(0, 255)])
    at = tuple(line.T)

    origin = jnp.clip(jnp.minimum(pos, to) - 3, 0, n - WINDOW)
    old = window(patch, origin - jnp.clip(pos - PATCH // 2, 0, n - PATCH), WINDOW)
    was = old == episode
    tube = spheres(line, origin) & ~invalid
    added = tube & ~was

    gdt = case["gdt"][s["forward"], to[0], to[1], to[2]]
    gain = gdt - s["best"]
    ids = case["peak_id"][at]
    live = s["live"][ids]
    overlap = (count * was[tuple((line - origin).T)]).sum()
    reward = jnp.where(gain > 0, jnp.where(gain > THETA, -6.0, 6 * gain / THETA), 0.0)
    reward += 4 * (live[1:] & ~live[:-1]).sum() + 12 * overlap / (overlap + 256) - 180 * case["wall"][at].max() - 4
    reward = jnp.where(invalid, -10.0, reward)

    moved = dict(
        pos=to,
        forward=s["forward"],
        time=s["time"] + 1,
        best=jnp.maximum(s["best"], gdt),
        live=s["live"].at[ids].set(False),
        drawn=s["drawn"] + added.sum(),
        covered=s["covered"] + (added & window(case["seg"], origin, WINDOW)).sum(),
    )
    goal = ((to - case["ends"][s["forward"]]) ** 2).sum() < 9
    done = invalid | goal | (s["time"] >= 2048)
    reward += jnp.where(done, 100 * (2 * moved["covered"] / (case["volume"] + moved["drawn"]) - 1 + goal), 0)

    restarted, restart_origin, ball = fresh(*restart, case)
    s = jax.tree.map(lambda a, b: jnp.where(done, a, b), restarted, moved)
    episode += done.astype(jnp.uint16)
    update = jnp.where(done, ball * episode, jnp.where(tube, episode, old))
    mask = lax.dynamic_update_slice(mask, update, jnp.where(done, restart_origin, origin))

    # The mask is written first and read after: the other order makes XLA copy the whole volume.
    corner = jnp.maximum(s["pos"] - PATCH // 2, 0)
    patch = window(mask, corner, PATCH)
    channels = [window(case["image"], corner, PATCH), window(case["wall"], corner, PATCH), (patch == episode) * 1.0]
    return (mask, episode, s, patch), jnp.stack(channels), reward, done


def rollout(carry: Carry, obs: Array, actions: Array, key: Array, case: Arrays) -> Scanned:
    keys = jax.random.split(key, actions.shape[:-1])
    restarts = jax.vmap(jax.vmap(draw_start, (0, None)), (0, None))(keys, case)

    def body(both: tuple[Carry, Array], inputs: tuple[Array, tuple[Array, Array]]) -> Scanned:
        carry, obs, reward, done = jax.vmap(step, (0, 0, 0, None))(both[0], *inputs, case)
        return (carry, obs), (reward, done, obs[..., 16, 16, 16])

    return lax.scan(body, (carry, obs), (actions, restarts))


def main(size: int, batch: int) -> None:
    case = make_case(size)
    one = init(case["ends"][0], jnp.int32(1), case)
    carry = jax.tree.map(lambda x: jnp.array(jnp.broadcast_to(x, (batch, *x.shape)), dtype=x.dtype), one)
    obs = jnp.zeros((batch, 3, PATCH, PATCH, PATCH))
    run = jax.jit(rollout, donate_argnums=(0, 1))
    steps, rates = max(32, 2048 // batch), []
    for repeat in range(6):
        key = jax.random.key(repeat)
        actions = jax.block_until_ready(jax.random.uniform(key, (steps, batch, 3)))
        start = time.perf_counter()
        (carry, obs), _ = jax.block_until_ready(run(carry, obs, actions, key, case))
        rates.append(steps * batch / (time.perf_counter() - start))
    rate = round(float(np.median(rates[1:])))
    print(json.dumps(dict(peer="jax", device=jax.default_backend(), size=size, batch=batch, steps_per_s=rate)))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
