"""Outlines in an image, bright on dark or dark on bright.

Set data.file to your image and press Run. Until you do, it fits simulated data.
Optional: data.pixel_size, and start.file with x,y points of a starting outline.
"""

from bie.core.node import Node

from .parts import notched, outline_template


def outputs() -> list[Node]:
    return outline_template(notched(blur=0, noise=0.2)[1])
