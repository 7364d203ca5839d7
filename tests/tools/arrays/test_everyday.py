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


def test_the_radix_sort(tool):
    check_table(tool, "long", "-fradix-sort", rounds=[(0, 1), (3, 1), (9001, 1)])


def test_the_libraries(tool):
    tool.need_gpu()
    for name in "linear", "fourier", "factors":
        check_table(tool, name, "-flibraries", rounds=[(5, 2), (2, 5), (37, 30), (30, 37)])


def test_factors_of_larger_matrices(tool):
    check_table(tool, "factors", rounds=[(37, 30)])
