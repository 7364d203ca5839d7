"""Tools that need Python. The compiler is the program `pyk2cubin`, and needs none."""
