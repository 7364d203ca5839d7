"""Seeded random Python modules, on which the module evaluator is compared with CPython."""
