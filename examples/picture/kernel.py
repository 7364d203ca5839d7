import math

from numba import cuda

STEPS = 600
SAMPLES = 3  # along each side of a pixel


@cuda.jit(device=True)
def escape_time(c):
    """Smooth in c, and 0 inside the Mandelbrot set."""
    z = 0j
    for step in range(STEPS):
        z = z * z + c
        if z.real * z.real + z.imag * z.imag > 1e4:
            return step + 3 - math.log2(math.log(abs(z)))
    return 0.0


@cuda.jit(device=True)
def shade(time, channel):
    return 0.5 + 0.5 * math.cos(2.6 * math.log(time) + 0.6 * channel) if time > 0 else 0.0


@cuda.jit("void(complex128, float64, uint8[:, :, ::1])")
def draw(centre, width, image):
    """Fills image[row, column, channel] with the part of the plane around `centre`."""
    column, row = cuda.grid(2)
    rows, columns, _ = image.shape
    if row >= rows or column >= columns:
        return
    red = green = blue = 0.0
    for sample in range(SAMPLES**2):
        down, across = divmod(sample, SAMPLES)
        offset = complex(column + across / SAMPLES - columns / 2, rows / 2 - row - down / SAMPLES)
        time = escape_time(centre + offset * width / columns)
        red, green, blue = red + shade(time, 0), green + shade(time, 1), blue + shade(time, 2)
    for channel, total in enumerate((red, green, blue)):
        image[row, column, channel] = 255 * total / SAMPLES**2
