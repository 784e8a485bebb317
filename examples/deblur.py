"""Outlines seen through an unknown blur, and the width of that blur.

Set data.file to your image and press Run. Until you do, it fits simulated data.
Optional: data.pixel_size, and start.file with x,y points of a starting outline.
"""

from bie.core.node import Node

from .parts import notched, outline_template


def outputs() -> list[Node]:
    return outline_template(notched(blur=3, noise=0.05)[1])
