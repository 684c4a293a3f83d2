import os
import signal

import pytest

pytest_plugins = ["gate_support", "agent_support"]

OWN_PREFIXES = (
    "GIT_",
    "AKIS_",
    "PRE_COMMIT",
    "_AVLU_",
    "BEYIN_",
    "SISTEM_OSS_",
    "GITHUB_",
    "GH_",
    "XDG_",
)
OWN_NAMES = (
    "VIRTUAL_ENV",
    "NEBIUS_API_KEY",
    "GEMINI_API_KEY",
    "GITLEAKS",
    "NO_COLOR",
    "PYTEST_ADDOPTS",
)


@pytest.fixture(scope="session", autouse=True)
def a_strangers_machine(tmp_path_factory):
    """An empty home, and none of the developer's keys or git settings."""
    # A suite that runs in the background would hand down an ignored Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(
        "[user]\nname = test\nemail = test@example.invalid\n"
        "[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
    )
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(OWN_PREFIXES) or name in OWN_NAMES:
                patch.delenv(name)
        # Without bytecode every process that a test starts would compile the package again.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        patch.setenv("HOME", str(home))
        patch.setenv("USERPROFILE", str(home))
        patch.setenv("LOCALAPPDATA", str(home))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        yield
