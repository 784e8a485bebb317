"""scikit-image's ways to outline an object, each giving loops in BIE's coordinates."""

import numpy as np
from scipy import ndimage
from skimage import measure, segmentation

WIDTHS = (0.4, 0.5, 0.6, 0.7, 0.85, 1.0, 1.2, 1.5, 1.8, 2.2, 2.7)


def _centred(rows_and_columns, image):
    middle = (len(image) - 1) / 2
    return [np.column_stack([rows_and_columns[:, 1] - middle, middle - rows_and_columns[:, 0]])]


def _longest_contour(image):
    return _centred(max(measure.find_contours(np.pad(image, 1), 0.5), key=len) - 1, image)


def contour(scene, width):
    """Told the true level, and that there is one object."""
    return _longest_contour(ndimage.gaussian_filter(scene.image, width))


def chan_vese(scene):
    inside = segmentation.chan_vese(scene.image)
    return _longest_contour(1.0 * (inside if inside.mean() < 0.5 else ~inside))


def active_contour(scene):
    """Started on the contour of the smoothed image, since it cannot find an object by itself."""
    smooth = ndimage.gaussian_filter(scene.image, 1.5)
    start = max(measure.find_contours(np.pad(smooth, 1), 0.5), key=len)[:-1:2] - 1
    return _centred(
        segmentation.active_contour(smooth, start, alpha=0.001, beta=0.01, max_num_iter=300), smooth
    )
