"""The same model as a capable user would write it in JAX: jitted, float64, exact coverage."""

import jax
import jax.numpy as jnp
import numpy as np
from scipy import optimize

jax.config.update("jax_enable_x64", True)


def spline_matrix(points, samples):
    t = np.arange(samples) / samples
    weights = np.stack(
        [(1 - t) ** 3, 3 * t**3 - 6 * t**2 + 4, -3 * t**3 + 3 * t**2 + 3 * t + 1, t**3]
    )
    matrix = np.zeros((points, samples, points))
    for patch in range(points):
        matrix[patch][:, (patch + np.arange(-1, 3)) % points] = weights.T / 6
    return matrix.reshape(-1, points)


def coverage(vertices, size, cuts):
    """Exact coverage of a counter-clockwise polygon whose edges span under `cuts` pixels."""
    a = jnp.stack([vertices[:, 0] + size / 2, size / 2 - vertices[:, 1]], axis=1)
    step = jnp.roll(a, -1, axis=0) - a
    borders = jnp.floor(jnp.minimum(a, a + step))[:, :, None] + jnp.arange(1, cuts + 1)
    t = (borders - a[:, :, None]) / jnp.where(step == 0, 1e-12, step)[:, :, None]
    t = jnp.sort(jnp.clip(t.reshape(len(a), -1), 0, 1), axis=1)
    t = jnp.pad(t, ((0, 0), (1, 1)), constant_values=((0, 0), (0, 1)))
    middle = a[:, None] + (t[:, 1:] + t[:, :-1])[:, :, None] / 2 * step[:, None]
    column, row = jnp.floor(middle).astype(int).transpose(2, 0, 1)
    height = jnp.diff(t, axis=1) * step[:, 1:]
    beyond = height * (middle[..., 0] - column)
    sums = jnp.zeros((size, size)).at[row, column].add(height - beyond)
    return jnp.cumsum(sums.at[row, column + 1].add(beyond), axis=1)


def blur_by_fft(image, sigma):
    down, across = jnp.fft.fftfreq(len(image))[:, None], jnp.fft.rfftfreq(len(image))
    transfer = jnp.exp(-2 * (jnp.pi * sigma) ** 2 * (down**2 + across**2))
    return jnp.fft.irfft2(jnp.fft.rfft2(image) * transfer, image.shape)


def blur_by_slices(image, sigma):
    reach = int(4 * sigma + 0.5)
    taps = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    taps, size, padded = taps / taps.sum(), len(image), jnp.pad(image, reach)
    rows = sum(tap * padded[k : k + size] for k, tap in enumerate(taps))
    return sum(tap * rows[:, k : k + size] for k, tap in enumerate(taps))


def blur_by_matrices(image, sigma):
    index = np.arange(len(image))
    band = np.exp(-0.5 * ((index[:, None] - index) / sigma) ** 2) / (sigma * np.sqrt(2 * np.pi))
    band[band < 1e-12] = 0
    return band @ image @ band


BLURS = (blur_by_fft, blur_by_slices, blur_by_matrices)


def cost_and_gradient(data, noise, points, samples, sigma, blur):
    matrix = spline_matrix(len(points), samples)
    cuts = int(np.abs(np.diff(matrix @ points, axis=0)).max()) + 2

    def cost(points, data):
        image = coverage(matrix @ points, len(data), cuts)
        return jnp.sum(((blur(image, sigma) if sigma else image) - data) ** 2) / (2 * noise**2)

    jitted, data = jax.jit(jax.value_and_grad(cost)), jnp.asarray(data)
    return lambda points: jax.block_until_ready(jitted(points, data))


def fitter(size, noise, sigma, is_binned, count=64):
    """Coarse to fine with SciPy's L-BFGS, told the levels (0 and 1), the noise and the blur.

    Coarse stages smooth both the data and the model, and may also bin them.
    """

    def stage(extra):
        binning = max(int(extra / 4), 2) if extra and is_binned else 1
        side, width = size // binning, np.hypot(sigma, extra) / binning
        matrix = spline_matrix(count, max(side // 16, 2))
        blur = blur_by_slices if width < 3 else blur_by_fft

        @jax.jit
        def seen(data):
            binned = data.reshape(side, binning, side, binning).mean(axis=(1, 3))
            return blur_by_fft(binned, extra / binning) if extra else binned

        @jax.jit
        @jax.value_and_grad
        def cost(flat, data):
            points = flat.reshape(-1, 2)
            image = blur(coverage(matrix @ points / binning, side, 4), width)
            bends = jnp.roll(points, 1, axis=0) - 2 * points + jnp.roll(points, -1, axis=0)
            misfit = jnp.sum((image - data) ** 2) * binning**2 / (2 * noise**2)
            return misfit + 200 / size * jnp.sum(bends**2)

        return seen, cost, {"maxiter": 60 if extra else 200, "ftol": 1e-7}

    stages = [stage(extra) for extra in (*(size / 2**k for k in range(3, 8)), 0)]
    fine = spline_matrix(count, 32)

    def fit(data, radius, centre):
        angles = 2 * np.pi * np.arange(count) / count
        flat = (centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])).ravel()
        for seen, cost, options in stages:
            flat = optimize.minimize(cost, flat, (seen(data),), "L-BFGS-B", True, options=options).x
        return [fine @ flat.reshape(-1, 2)]

    return fit
