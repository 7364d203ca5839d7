from numba import cuda, float32


@cuda.jit(device=True)
def laplacian(field, row, column):
    rows, columns = field.shape
    vertical = field[row - 1, column] + field[(row + 1) % rows, column]
    horizontal = field[row, column - 1] + field[row, (column + 1) % columns]
    return vertical + horizontal - float32(4) * field[row, column]
