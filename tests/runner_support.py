"""Where the tests find real test runners."""

import os
import sys
from pathlib import Path

import pytest

from support import ROOT

#: `.ci/run` installs the JavaScript runners there.
NODE_MODULES = Path(os.environ.get("AVLU_TEST_NODE_MODULES", ROOT / ".venv/js/node_modules"))


@pytest.fixture
def toolchains(monkeypatch):
    """The tests have an empty home, but rustup and Go's build cache live in the real one."""
    import pwd

    home = Path(pwd.getpwuid(os.getuid()).pw_dir)
    for name, path in {"RUSTUP_HOME": ".rustup", "GOCACHE": ".cache/go-build"}.items():
        monkeypatch.setenv(name, os.environ.get(name, str(home / path)))
    monkeypatch.setenv("npm_config_update_notifier", "false")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
