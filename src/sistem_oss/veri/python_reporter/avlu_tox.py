"""A tox plugin. tox starts its commands with few variables, so this hands avlu's on to them."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def tox_before_run_commands(tox_env: "Any") -> None:
    # Without the mode, this tox is part of a test.
    if not os.environ.get("_AVLU_MODE"):
        return
    env = tox_env.environment_variables
    env.update({k: v for k, v in os.environ.items() if k == "AKIS_JUNIT" or k.startswith("_AVLU_")})
    if env.get("PYTEST_ADDOPTS") != os.environ.get("PYTEST_ADDOPTS"):
        env["_AVLU_OWN_PYTEST_ADDOPTS"] = env.get("PYTEST_ADDOPTS", "")
    paths = (os.path.dirname(__file__), env.get("PYTHONPATH"))
    env["PYTHONPATH"] = os.pathsep.join(filter(None, paths))


# What `@tox.plugin.impl(optionalhook=True)` would set. tox 3 has no such hook.
vars(tox_before_run_commands)["tox_impl"] = {"optionalhook": True}
