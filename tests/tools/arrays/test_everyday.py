"""The tables in tests/everyday/, and the paths that only large problems take."""

from everyday.compare import check_table


def test_masks(tool):
    check_table(tool, "masks")


def test_order(tool):
    check_table(tool, "order")


def test_counting(tool):
    check_table(tool, "counting")


def test_products(tool):
    check_table(tool, "products")


def test_arranging(tool):
    check_table(tool, "arranging")


def test_linear(tool):
    check_table(tool, "linear")


def test_spectra(tool):
    check_table(tool, "spectra")


def test_fourier(tool):
    check_table(tool, "fourier")


def test_scipy(tool):
    check_table(tool, "scipy")


def test_python(tool):
    check_table(tool, "python")
