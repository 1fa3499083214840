import inspect

import pytest

import facade_jax
from facade_jax.cli.main import build_parser
from facade_jax.cli.options import keywords


def given(command):
    return keywords(build_parser().parse_args([*command.split(), "--out", "o"]))


@pytest.mark.parametrize(
    ("command", "function"),
    [
        ("predict p", facade_jax.predict),
        ("survey p", facade_jax.survey),
        ("inpaint p", facade_jax.inpaint),
        ("reconstruct p", facade_jax.reconstruct),
        ("refine p --masks m", facade_jax.refine),
        ("evaluate --dataset ecp --predictions m", facade_jax.evaluate),
        ("data check", facade_jax.check_dataset),
        ("data occlude --dataset ecp", facade_jax.occlude),
    ],
)
def test_a_commands_options_are_its_functions_parameters(command, function):
    assert given(command).keys() == inspect.signature(function).parameters.keys() - {"options"}


def test_only_the_options_that_were_set_reach_the_model():
    def beyond_defaults(options):
        return {
            k: x for k, x in given(f"predict p {options}").items() if k not in given("predict p")
        }

    assert beyond_defaults("--iterations 0") == {"iterations": 0}
    assert beyond_defaults("--flip") == {"passes": facade_jax.Passes(flip=True)}
    wide = facade_jax.Passes(facade_jax.MULTI_SCALE.scales, flip=True, stride=0.5)
    assert beyond_defaults("--multi-scale --stride 0.5") == {"passes": wide}
