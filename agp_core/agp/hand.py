"""A simulated writer, who takes the pen through a prototype's parts with habits of their own."""

import numpy as np

from agp_core.agp.parts import Parts
from agp_core.agp.variation import smooth_noise
from agp_core.drawings import Drawing
from agp_core.drawings.curves import Curve, centred, ink, resample, smooth, length, extent

SIZE_MEAN = 67.0
SIZE_SD = 11.0
TREMOR = 0.12
TREMOR_SD = 0.6
TREMOR_LENGTH = 3.5
WOBBLE = 0.3
RULING = 0.6
RULE_RANGE = 0.25
STEADY = 0.7
ROUND = 0.8
REACH = 2.0
HOOK = 0.12
SPLIT = 0.15
TRIM = 0.5
CLOSE = 0.4
UPRIGHT = 0.5
FORGET = 0.7
FREE = 2.0


def steadied(parts, steady, ruling, reach=6.0):
    steps = parts.steps(parts.means)
    size = np.abs(steps)
    heading = steps / (size + 1e-9)
    stroke = parts.stroke[parts.links]
    place = np.cumsum(size) + 100 * stroke
    near = np.exp(-(((place - place[:, None]) / reach) ** 2) / 2)
    new = heading
    for _ in range(2):
        alike = np.exp(((new * new[:, None].conj()).real - 1) / 0.45**2)
        new = (near * alike) @ new
        new /= np.abs(new) + 1e-9
    new = heading * np.exp(1j * steady * np.angle(new * heading.conj()))
    off = np.angle(new**4) / 4
    new *= np.exp(-1j * ruling * off * np.exp(-((off / RULE_RANGE) ** 4) / 2))
    new = new * (steps * new.conj()).real
    return parts.at(parts.means + parts.follow((new - steps)[None])[0])


def reach(stroke, amount, turn=0.0):
    """Lengthen or shorten the end."""
    if amount < 0:
        keep = max(len(stroke) + round(amount), min(len(stroke), 3))
        return stroke[:keep]
    way = (stroke[-1] - stroke[max(-4, -len(stroke))]) @ np.array([1, 1j])
    way *= amount / (abs(way) + 1e-9) * np.exp(1j * turn)
    return np.vstack([stroke, stroke[-1] + [way.real, way.imag]])


def others(strokes, i):
    return np.concatenate([s for j, s in enumerate(strokes) if j != i] + [strokes[i][:-22], [[999, 999]]])


def mend(strokes, rng, chance):
    strokes = [resample(s, 1.0) for s in strokes]
    for i in range(len(strokes)):
        for _ in range(2):
            s = strokes[i] = strokes[i][::-1]
            if len(s) < 2: continue
            rest = others(strokes, i)
            gaps = np.linalg.norm(s[::-1][:10, None] - rest, axis=2)
            near = gaps.min(axis=1)
            u = rng.random() / chance
            if near.min() < 1.5:
                if u < TRIM and near.argmin() > 1:
                    strokes[i] = s[: len(s) - near.argmin()]
                elif u < TRIM and len(s) < 8 and np.linalg.norm(s[0] - rest, axis=1).min() > 2:
                    strokes[i] = s[-1:]
            elif near[0] < 9 and near.argmin() < 2 and u < CLOSE and len(s) > 8:
                strokes[i] = s + np.clip(np.arange(-len(s), 0) / min(len(s), 20) + 1, 0, 1)[:, None] * (rest[gaps[0].argmin()] - s[-1])
    return strokes


def idealise(strokes, rng):
    parts = Parts.along(mend(Parts.along(strokes).strokes(), rng, 1.0))
    steps = parts.steps(parts.means)
    off = np.angle(steps**4) / 4
    w = np.abs(steps) * np.exp(-((off / 0.3) ** 2) / 2)
    up = np.abs(steps.real) > np.abs(steps.imag)
    slant, tilt = (UPRIGHT * (w * off)[m].sum() / (w[m].sum() + 15) for m in (up, ~up))
    r, c = parts.means.real, parts.means.imag
    parts = parts.at(r + tilt * c + 1j * (c - slant * r))
    return steadied(parts, FORGET, 0.0)


def split(strokes, rng, chance):
    out = []
    for s in strokes:
        z = s @ np.array([1, 1j])
        cuts = []
        if len(z) > 16:
            turn = np.abs(np.angle((z[8:] - z[4:-4]) * (z[4:-4] - z[:-8]).conj()))
            for k in range(4, len(turn) - 4):
                if turn[k] > 0.8 and turn[k] == turn[k - 4 : k + 5].max() and rng.random() < chance:
                    cuts.append(k + 4)
        out += [s[a : b + 1] for a, b in zip([0, *cuts], [*cuts, len(s)])]
    return out


def write(parts: Parts, width: float, rng: np.random.Generator) -> Drawing:
    parts = Parts.along(parts.strokes())
    parts = steadied(parts, STEADY * rng.uniform(-0.5, 1.5), min(1, RULING * rng.uniform(0, 2)))
    mess = np.exp(rng.normal(0, 0.5))
    size = np.clip(rng.normal(SIZE_MEAN, SIZE_SD), 35, 92)
    rounding = ROUND * np.exp(rng.normal(0, 0.7))
    strokes = [smooth(s, rounding) for s in mend(parts.strokes(), rng, 0.5)]
    strokes = split(strokes, rng, SPLIT * mess)
    shake = np.exp(rng.normal(0, TREMOR_SD))
    out = []
    for i, s in enumerate(strokes):
        if len(s) > 3:
            for _ in range(2):
                s = s[::-1]
                free = np.linalg.norm(np.concatenate([t for j, t in enumerate(strokes) if j != i] + [s[:-22], [[999, 999]]]) - s[-1], axis=1).min() > 3
                s = reach(s, rng.laplace(0, (FREE if free else REACH) * mess))
                if rng.random() < HOOK * mess:
                    s = reach(s, rng.uniform(2, 6), rng.normal(0, 1.3))
            s = resample(s, 1.0)
            t = np.arange(len(s))
            s = s + shake * TREMOR * smooth_noise(t / TREMOR_LENGTH, 2, rng).T + WOBBLE * np.sqrt(shake) * smooth_noise(t / 10, 2, rng).T
        out.append(s)
    out = centred(out, scale=size / max(extent(out), 30))
    shift = rng.random(2)
    return ink([s + shift for s in out], width=width)
