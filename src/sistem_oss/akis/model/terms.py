"""The terms on which work is judged. `sina`, `hukum`, `kos` and the hooks differ only in these."""

import shlex
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sistem_oss.ortak.globs import Globs

#: The modes. In the first, test files may not change. In the second they may grow.
LOCKED, GROWING = "kilitli", "ekle"
SETTINGS_FILE = "avlu.toml"
#: Stands for the hash of a file whose deletion is approved.
GONE = "0" * 64
#: The job directory's folder of approved and hidden files, each under its SHA-256.
CONTENTS = "icerik"


class Item(NamedTuple):
    """A numbered line of the contract."""

    number: int
    text: str
    command: str


class Options(NamedTuple):
    """What `--kanit`, `--kirmizi`, `--siki`, `--mutasyon` and `--izin` ask for."""

    needs_proof: bool = False
    allows_red: bool = False
    is_strict: bool = False
    mutates: bool = False
    passed_variables: tuple[str, ...] = ()

    def plus(self, other: "Options") -> "Options":
        return Options(
            self.needs_proof or other.needs_proof,
            self.allows_red or other.allows_red,
            self.is_strict or other.is_strict,
            self.mutates or other.mutates,
            tuple(dict.fromkeys(self.passed_variables + other.passed_variables)),
        )


class Terms(NamedTuple):
    owned: Globs | None
    """None in a lane that has no ownership list, where that rule cannot run."""
    exempt: Globs
    tests: Globs
    done: str
    mode: str = LOCKED
    items: Sequence[Item] = ()
    options: Options = Options()
    lost: Collection[str] = ()
    """The manifests of the base's projects that are gone, and that `done` therefore leaves out."""

    frozen: Mapping[str, str] = {}
    """Files that must keep one content, with its hash."""
    approved: Mapping[str, bytes] = {}
    """Where tests may grow: versions that count as the base's, and may grow in turn."""
    hidden: Mapping[str, bytes] = {}
    approving: Collection[str] = ()
    """The paths that a person approves with this very command, as they are now."""

    needs_work: bool = False
    """Whether an unchanged tree is refused."""
    on_disk_only: bool = False
    """Whether the index and HEAD are passed over."""
    runs_tests: bool = True
    at_a_stop: bool = False
    """An agent waits. Only touched files are hashed, and the contract's items do not run."""
    seconds: float | None = None
    """The limit of one test run, if it is not the usual one."""
    job_folder: str = ""
    """Where these terms are stored, if they are."""

    @property
    def item_commands(self) -> list[str]:
        return [item.command for item in self.items]

    @property
    def given(self) -> set[str]:
        """The frozen and the approved paths."""
        return {*self.frozen, *self.approved}

    def command(self, name: str, root: str) -> str:
        return lane_command(name, self.job_folder, root)


def lane_command(name: str, job_folder: str, root: str) -> str:
    """A gate command on a lane, ready to paste."""
    return shlex.join(["sistem-kapi", name, job_folder, root])
