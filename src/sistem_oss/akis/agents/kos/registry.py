"""The lanes that `kos` runs for one repository: where each lies, and how it last ended."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sistem_oss.akis.lane.state import repository_state
from sistem_oss.akis.model.verdict import ACCEPT, FIX
from sistem_oss.ortak import files, state_folder
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import branches, project
from sistem_oss.ortak.system.lock import locked

RUNNING = "calisiyor"
INTERRUPTED = "kesildi"
ACCEPTED = "temiz"
FAILED = "hata"
_NAME = re.compile(r"\w[\w.-]{0,63}")


class Record(NamedTuple):
    """The field names are the keys of the stored file."""

    ayarlar: Mapping[str, Any]
    """The task and the lane's flags, as they were given."""
    hazirlik: str
    """The set-up command, from the flag or from `avlu.toml`."""
    hedef: str | None
    """The branch to merge into. None if the lane was opened from a detached HEAD."""
    reviewer: str | None = None
    durum: str = RUNNING
    zaman: str = ""
    tur: int = 0
    """How many tries have started. At 0 the worktree holds no work."""
    ret: str = ""
    """The last refusal, as the writer reads it."""
    commit: str | None = None
    ozet: str | None = None
    """The digest of the accepted tree, which `commit` holds."""
    kurcalandi: bool = False
    """Whether the job directory changed while a writer ran."""
    karar: str | None = None
    """The last verdict's answer."""
    disaridan: bool = False
    """Whether `--taban` named a commit that the target never had."""
    acilis: int = 0
    """When the lane had all its packages, in nanoseconds. 0 if that is not known."""

    @property
    def decision(self) -> str | None:
        """Older records have only `durum`."""
        implied = {ACCEPTED: ACCEPT, "ihlal": FIX}.get(self.durum)
        return implied and (self.karar or implied)

    @property
    def task(self) -> str:
        return str(self.ayarlar.get("gorev") or self.ayarlar["sozlesme"])


class Slot(NamedTuple):
    """The place of one lane, which may not exist yet."""

    root: str
    """The repository's main checkout."""
    folder: str
    """The repository's state folder."""
    name: str

    @property
    def branch(self) -> str:
        return f"avlu/{self.name}"

    @property
    def job(self) -> str:
        return os.path.join(self.folder, "isler", self.name)

    @property
    def worktree(self) -> str:
        return os.path.join(self.folder, "seritler", self.name)

    @property
    def kept(self) -> str:
        """Where the last copies from all closed lanes of the repository go."""
        return state_folder.locate("saklanan", os.path.basename(self.folder))

    @property
    def trial(self) -> "Slot":
        """Where a merge is tried. No lane can have this name."""
        return self._replace(name=f"{self.name}+merge")

    def describe(self, record: Record) -> dict[str, Any]:
        return {
            "ad": self.name,
            "durum": record.durum,
            "karar": record.decision,
            "gorev": record.task,
            "tur": record.tur,
            "zaman": record.zaman,
            "dal": self.branch,
            "hedef": record.hedef,
            "commit": record.commit,
            "is": self.job,
            "wt": self.worktree,
        }

    def read(self) -> Record | None:
        path = self._file(".json")
        if not os.path.exists(path):
            return None
        stored = files.read_json(path, 64 * files.MB)
        try:
            if stored.pop("surum") == 1:
                return Record(**stored)
        except (AttributeError, KeyError, TypeError):
            pass
        raise AvluError(f"{path} is not a lane record that this version of avlu can read")

    def write(self, record: Record) -> None:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        files.write_json(self._file(".json"), {"surum": 1, **record._replace(zaman=now)._asdict()})

    def forget(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._file(".json"))

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """Only one command works on a lane at a time."""
        state_folder.make()
        os.makedirs(os.path.join(self.folder, "kayitlar"), exist_ok=True)
        with contextlib.ExitStack() as stack:
            # `seritler` asks by taking the second lock for a moment, so that one is waited for.
            try:
                stack.enter_context(locked(self._file(".kilit"), wait=False))
            except BlockingIOError:
                raise AvluError(
                    f"the lane {self.name} is in use by another `kos` or `kapat`; wait for it"
                ) from None
            stack.enter_context(locked(self._file(".canli")))
            yield

    def merging(self) -> contextlib.AbstractContextManager[object]:
        """Merges take turns, since each moves the branch that the next is judged on."""
        return locked(os.path.join(self.folder, "birlestirme.kilit"))

    def state(self, record: Record) -> str:
        """A run that was killed could not record its end, but its lock went with it."""
        if record.durum != RUNNING:
            return record.durum
        try:
            with locked(self._file(".canli"), wait=False):
                return INTERRUPTED
        except OSError as error:
            return RUNNING if isinstance(error, BlockingIOError) else INTERRUPTED

    def _file(self, suffix: str) -> str:
        return os.path.join(self.folder, "kayitlar", self.name + suffix)


def current_checkout() -> str:
    root = project.root_of(".")
    if root is None:
        raise AvluError(f"{os.getcwd()} is in no git repository; run this in your project")
    return os.path.realpath(root)


def slot(checkout: str, name: str) -> Slot:
    if not _NAME.fullmatch(name) or ".." in name or name.endswith((".", ".lock")):
        raise AvluError(
            f"{name!r} cannot name a lane; use up to 64 letters, digits, dots and hyphens"
        )
    return Slot(branches.main_checkout(checkout), repository_state(checkout), name)


def slots(checkout: str) -> list[Slot]:
    root, state = branches.main_checkout(checkout), repository_state(checkout)
    folder = os.path.join(state, "kayitlar")
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [
        Slot(root, state, n.removesuffix(".json")) for n in sorted(names) if n.endswith(".json")
    ]
