"""The job directory: the only place whose word the gate takes."""

import functools
import os
import re

from sistem_oss.akis.documents import contract
from sistem_oss.akis.documents.outline import LIMIT
from sistem_oss.akis.model.terms import CONTENTS, GROWING, LOCKED, Item, Options, Terms
from sistem_oss.ortak import cli, files
from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.globs import Globs
from sistem_oss.ortak.text import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import AbstractContextManager

BASE = "taban.sha"
OWNED = "sahiplik.txt"
CONTRACT = "sozlesme.md"
FROZEN = "kabul.sha256"
EVIDENCE = "bitti.log"
ITEM_LOG = "madde.log"
EXEMPT = "izin.txt"
DONE = "bitti.cmd"
MODE = "kip.txt"
LOCK = ".kilit"
PROOF = "kanit.txt"
ON_DISK = "diskte.txt"
HIDDEN = "gizli.sha256"
HIDDEN_LOG = "gizli.log"
OPTIONS = "secenekler.json"
_SEALED = (
    *(BASE, OWNED, EXEMPT, "testler.txt", CONTRACT, DONE, FROZEN),
    *(MODE, PROOF, ON_DISK, HIDDEN, OPTIONS),
)
# These carry their base in their name, so that writing `taban.sha` moves a lane in one step.
_PER_BASE = r"(?:agac|sayim)-[0-9a-f]{12}\.(?:bin|json|txt)"
_FROZEN_LIMIT = 64 * files.MB


class Job:
    """Each file is read once, when it is first needed."""

    def __init__(self, folder: str) -> None:
        self.folder = os.path.abspath(folder)

    @classmethod
    def open(cls, folder: str) -> "Job":
        """A job directory that exists and, if `AKIS_MUHUR` is set, still has that seal."""
        if not os.path.isdir(folder):
            raise AvluError(f"the job directory {folder} does not exist; open a lane with `ac`")
        job = cls(folder)
        expected = os.environ.get("AKIS_MUHUR", "").strip().lower()
        if expected and expected != job.seal():
            raise AvluError(
                f"{folder} has changed since AKIS_MUHUR was taken; do not trust this lane"
            )
        return job

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def has(self, name: str) -> bool:
        return os.path.lexists(self.path(name))

    def manifest_path(self, base: str) -> str:
        return self.path(f"agac-{base[:12]}.bin")

    def census_path(self, base: str) -> str:
        return self.path(f"sayim-{base[:12]}.json")

    def written_path(self, base: str) -> str:
        """Ignore rules for what the done command wrote while the census was taken in a copy."""
        return self.path(f"sayim-{base[:12]}.txt")

    def per_base_files(self) -> list[str]:
        return sorted(self.path(n) for n in os.listdir(self.folder) if re.fullmatch(_PER_BASE, n))

    def locked(self) -> "AbstractContextManager[object]":
        """Held by the commands that rewrite the job's files."""
        from sistem_oss.ortak.system.lock import locked

        return locked(self.path(LOCK))

    def worktree(self, path: str) -> str:
        """The real path of the lane's worktree, checked."""
        root = os.path.realpath(path)
        if not os.path.isdir(root):
            raise AvluError(f"the worktree {path} does not exist")
        self.require_outside(root)
        if not os.path.exists(os.path.join(root, ".git")):
            raise AvluError(f"{path} has no .git; give the top folder of a git worktree")
        return root

    def require_outside(self, root: str) -> None:
        if files.is_inside(root, os.path.realpath(self.folder)) or files.is_inside(
            root, self.folder
        ):
            raise AvluError(
                f"the job directory {self.folder} is in the worktree, "
                "where the writer can edit it; move it out"
            )

    @functools.cached_property
    def base(self) -> str | None:
        """None only in a lane that `AKIS_KAPI_ESKI` lets through."""
        if not self._required(BASE, "the base commit's full id"):
            return None
        base = files.read_text(self.path(BASE), LIMIT).strip().lower()
        if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", base):
            raise AvluError(
                f"{self.path(BASE)} must hold one full commit id, as `git rev-parse` prints"
            )
        return base

    @functools.cached_property
    def terms(self) -> Terms:
        has_owner = self._required(OWNED, "the globs that the writer owns")
        return Terms(
            owned=self._globs(OWNED) if has_owner else None,
            exempt=self._globs(EXEMPT),
            tests=self._globs("testler.txt"),
            frozen={p: digest for p, digest in self.frozen.items() if p not in self.approved},
            done=self.done or "",
            items=self._contract.items,
            mode=self.mode,
            options=self._options(),
            approved=self.approved,
            hidden=self.hidden,
            on_disk_only=self.has(ON_DISK),
            job_folder=self.folder,
        )

    @functools.cached_property
    def mode(self) -> str:
        mode = fold(files.read_text(self.path(MODE), LIMIT).strip()) if self.has(MODE) else LOCKED
        if mode not in (LOCKED, GROWING):
            raise AvluError(f"{self.path(MODE)} must hold `{LOCKED}` or `{GROWING}`")
        return mode

    def _options(self) -> Options:
        stored = files.read_json(self.path(OPTIONS), LIMIT) if self.has(OPTIONS) else {"surum": 1}
        if not isinstance(stored, dict) or stored.get("surum") != 1:
            raise AvluError(f"{self.path(OPTIONS)} is not a file that this avlu can read")
        switches = (stored.get(key) is True for key in ("kirmizi", "siki", "mutasyon"))
        allows_red, is_strict, mutates = switches
        variables = tuple(map(str, stored.get("izin") or ()))
        return Options(self.has(PROOF), allows_red, is_strict, mutates, variables)

    @functools.cached_property
    def _contract(self) -> contract.Contract:
        return contract.parse(
            files.read_text(self.path(CONTRACT), LIMIT) if self.has(CONTRACT) else ""
        )

    @functools.cached_property
    def items(self) -> list[Item]:
        """Raises `AvluError` if the contract cannot be relied on."""
        self._contract.require_usable(self.path(CONTRACT))
        return self._contract.items

    @functools.cached_property
    def done(self) -> str | None:
        command = self._contract.done
        if self.has(DONE):
            own = files.read_text(self.path(DONE), LIMIT).strip()
            if command is not None and command != own:
                raise AvluError(f"{self.path(DONE)} and the `bitti` block differ; keep one")
            command = own
        return command

    def required_done(self) -> str:
        _ = self.items
        if self.done is None or contract.is_empty(self.done):
            raise AvluError(
                f"{self.folder} has no done command; "
                f"add a `bitti` block to {CONTRACT}, or write bitti.cmd"
            )
        return self.done

    def required_items(self) -> list[Item]:
        if not self.items:
            cause = contract.NO_ITEMS if self.has(CONTRACT) else "there is no such file"
            raise AvluError(f"{self.path(CONTRACT)}: {cause}")
        return self.items

    @functools.cached_property
    def frozen(self) -> dict[str, str]:
        """Each frozen path with its SHA-256."""
        return self.hashes(FROZEN)

    @functools.cached_property
    def approved(self) -> dict[str, bytes]:
        """Where tests may grow: versions that now count as the base's, and may grow in turn."""
        frozen = self.frozen.items() if self.mode == GROWING else ()
        return {p: self._content(digest) for p, digest in frozen if self.has(kept_as(digest))}

    @functools.cached_property
    def hidden(self) -> dict[str, bytes]:
        return {path: self._content(digest) for path, digest in self.hashes(HIDDEN).items()}

    def hashes(self, name: str) -> dict[str, str]:
        if not self.has(name):
            return {}
        from sistem_oss.akis.documents import frozen

        return frozen.parse(files.read_bytes(self.path(name), _FROZEN_LIMIT), self.path(name))

    def keep(self, digest: str, content: bytes) -> None:
        files.make_private_folder(self.path(CONTENTS))
        files.write_atomic(self.path(kept_as(digest)), content)

    def _content(self, digest: str) -> bytes:
        import hashlib

        path = self.path(kept_as(digest))
        content = files.read_bytes(path, _FROZEN_LIMIT)
        if hashlib.sha256(content).hexdigest() != digest:
            raise AvluError(f"{path} is not what `kabul` stored; do not trust this lane")
        return content

    def seal(self, *, census: bool = True) -> str:
        """A hash of all that a verdict depends on. Leave out a `census` that is still to come."""
        import hashlib

        seal = hashlib.sha256()
        per_base = [path for path in self.per_base_files() if census or path.endswith(".bin")]
        for path in (*map(self.path, _SEALED), *per_base):
            if os.path.lexists(path):
                with open(path, "rb") as file:
                    digest = hashlib.file_digest(file, "sha256").digest()
                seal.update(os.fsencode(os.path.basename(path)) + b"\0" + digest)
        return seal.hexdigest()

    def _globs(self, name: str) -> Globs:
        return Globs(files.read_text(self.path(name), LIMIT).split("\n") if self.has(name) else ())

    def _required(self, name: str, content: str) -> bool:
        if self.has(name):
            return True
        if os.environ.get("AKIS_KAPI_ESKI") != "1":
            raise AvluError(
                f"{self.path(name)} is missing; open the lane with `ac`, or write {content} there"
            )
        cli.warn(f"warning: {self.path(name)} is missing, so the rules that need it do not run")
        return False


def kept_as(digest: str) -> str:
    return os.path.join(CONTENTS, digest)
