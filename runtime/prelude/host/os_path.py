"""The parts of `os.path` that need no file system."""

import os

curdir, pardir, sep = ".", "..", "/"


def join(first, *parts):
    path = str(first)
    for part in map(str, parts):
        if part.startswith("/") or not path:
            path = part
        else:
            path += part if path.endswith("/") else "/" + part
    return path


def split(path):
    head, slash, tail = str(path).rpartition("/")
    return head.rstrip("/") or head + slash, tail


def dirname(path):
    return split(path)[0]


def basename(path):
    return split(path)[1]


def abspath(path):
    parts = []
    for part in join(os.getcwd(), path).split("/"):
        if part == "..":
            parts = parts[:-1]
        elif part not in ("", "."):
            parts.append(part)
    return "/" + "/".join(parts)


def normpath(path):
    return abspath(path) if str(path).startswith("/") else str(path)


def realpath(path):
    """`__file__` has its links resolved already."""
    return abspath(path)
