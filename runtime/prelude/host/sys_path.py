"""A script may add to its import path."""

import os

import _pyk


def append(folder):
    _pyk.add_import_folder(os.path.abspath(folder), False)


def insert(position, folder):
    _pyk.add_import_folder(os.path.abspath(folder), True)


def extend(folders):
    for folder in folders:
        append(folder)
