"""A dataclass as a parameter, where its annotations are no device types."""

import textwrap

import numpy as np
from modules import build_module, load_module, raised
from tools.programs import expect_error

SOURCE = """
    from dataclasses import dataclass
    import numpy as np

    @dataclass
    class Config:
        dt: float = 0.1
        boundary: str = "periodic"
        weights: tuple = (0.25, 0.5, (2, "unused"))
        mask: np.ndarray | None = None

    @dataclass
    class State:
        u: np.ndarray
        config: Config
        time: float = 0.0

    @dataclass
    class Mode:
        name: str = "fast"

    @dataclass
    class Chosen:
        name: str = "auto"

        def __post_init__(self):
            self.name = "fast"

    def smooth(config, u):
        left = np.roll(u, 1) if config.boundary == "periodic" else u[::-1]
        mixed = config.weights[0] * left + config.weights[1] * u * config.weights[2][0]
        return config.dt * (mixed if config.mask is None else mixed * config.mask)

    def advance(state, mode):
        state.u[:] = smooth(state.config, state.u)
        state.time += state.config.dt * len(mode.name)
"""
U = np.float32([1, 2, 4])


def python_module(tool):
    return load_module(tool.write("configured.py", textwrap.dedent(SOURCE)))


def test_fields_have_the_types_of_their_defaults(tool):
    module, python = build_module(tool, SOURCE, "--sig=smooth(Config, f4[:])"), python_module(tool)
    config = python.Config(0.3, weights=(0.7, 0.1, (3, "unused")))
    np.testing.assert_allclose(
        module.smooth(config, U), python.smooth(config, U), 1e-6, strict=True
    )
    assert "compiled as 'periodic'" in raised(module.smooth, python.Config(boundary="wall"), U)
    assert "compiled as None" in raised(module.smooth, python.Config(mask=U), U)


def test_the_signature_gives_fields_their_types(tool):
    config = "Config(boundary=literal('wall'), mask=f4[:], dt=float32)"
    signatures = f"advance(State(u=f4[:], config={config}), Mode)", "smooth(Config, f4[:])"
    module, python = (
        build_module(tool, SOURCE, *[f"--sig={x}" for x in signatures]),
        python_module(tool),
    )
    config = python.Config(np.float32(0.5), "wall", mask=U)
    ours, theirs = python.State(U.copy(), config), python.State(U.copy(), config)
    module.advance(ours, python.Mode())
    python.advance(theirs, python.Mode())
    np.testing.assert_allclose(ours.u, theirs.u, 1e-6)
    assert ours.time == theirs.time


def test_a_field_that_is_given_a_numpy_type_widens_an_array(tool):
    module, python = (
        build_module(tool, SOURCE, "--sig=smooth(Config(dt=float64), f4[:])"),
        python_module(tool),
    )
    config = python.Config(np.float64(0.3))
    np.testing.assert_allclose(
        module.smooth(config, U), python.smooth(config, U), 1e-6, strict=True
    )


def test_a_field_with_no_type_is_named(tool):
    tool.write("k.py", textwrap.dedent(SOURCE))
    for parameter, problem in (
        ("State", "no device type for its field `u`"),
        ("State(u=f4[:])", "no device type for its field `config`"),
        ("Chosen", "no device type for its field `name`"),
        ("State(v=f4[:])", "no field `v`"),
        ("State(**{})", "no field `**`"),
        ("State(u=3, config=Config)", "cannot be read"),
    ):
        expect_error(tool, ["k.py", f"--sig=advance({parameter}, Mode)"], problem)


def test_an_assignment_that_a_field_would_change_is_refused(tool):
    for statement, problem in (
        ("config.boundary = 'wall'", 'is fixed as "periodic"'),
        ("config.weights = 0.5, 0.5, (2.5, 'unused')", "Python would not convert"),
    ):
        tool.write("k.py", f"{textwrap.dedent(SOURCE)}\ndef f(config):\n    {statement}\n")
        expect_error(tool, ["k.py", "--sig=f(Config)"], problem)
