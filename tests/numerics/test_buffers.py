from bie.numerics import buffers

SHAPE = 2048, 2048


def test_a_large_image_is_used_again_only_once_no_view_of_it_is_left():
    image = buffers.zeros(SHAPE)
    address, view = image.ctypes.data, image[5:][::2].T
    del image
    other = buffers.empty(SHAPE)
    other.fill(1)
    assert not view.any()
    del view
    assert buffers.empty(SHAPE).ctypes.data == address
