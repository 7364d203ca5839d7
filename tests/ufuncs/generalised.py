from numba import guvectorize


@guvectorize(
    ["void(f4[:], f4[:], f4[:])", "void(u1[:], u1[:], u1[:])"], "(n),(n)->()", target="cuda"
)
def dot(a, b, out):
    total = 0
    for i in range(len(a)):
        total += a[i] * b[i]
    out[0] = total


@guvectorize(["void(f8[:, :], f8[:], f8, f8[:], i4[:])"], "(m,n),(n),()->(m),()", target="cuda")
def accumulate(matrix, vector, scale, out, rows):
    for i in range(matrix.shape[0]):
        for j in range(matrix.shape[1]):
            out[i] += scale * matrix[i, j] * vector[j]
    rows[0] = matrix.shape[0]


@guvectorize(["void(i2[::1], i2[:], i2[:])"], "(n),()->(n)", target="cuda")
def running_sum(row, start, out):
    total = start[0]
    for i, value in enumerate(row):
        total += value
        out[i] = total


@guvectorize(["void(f4[:], f4[:])"], "(n)->(n)", target="cuda")
def mirrored(row, out):
    if row[0] < 0:
        raise ValueError("negative")
    out[:] = row[::-1] - row.max()
