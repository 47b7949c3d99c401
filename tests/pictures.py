"""Small real images."""

import io

from PIL import Image


def encode(image, kind="PNG", **options):
    output = io.BytesIO()
    image.save(output, kind, **options)
    return output.getvalue()


def picture(seed=0, size=(240, 120), kind="PNG", **options):
    """A gradient that passes as a cover. Each seed gives other bytes."""
    ramp = Image.linear_gradient("L").resize(size)
    bands = [ramp, Image.new("L", size, seed % 256), Image.new("L", size, seed // 256 % 256)]
    return encode(Image.merge("RGB", bands), kind, **options)
