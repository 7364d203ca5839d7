"""Results that are a Python number on one path and a float32 on another."""


def lowest(x):
    best = 1e30
    for value in x:
        best = min(best, value)
    return best


def capped(x, limit):
    return min(limit, x[0])


def mean(x, count):
    total = 0.0
    for i in range(count):
        total += x[i]
    return total / count, total / len(x)
