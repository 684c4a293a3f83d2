"""Reads raw objects from `git cat-file --batch`, and fetches those that a partial clone lacks."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import IO, NamedTuple

from sistem_oss.ortak.errors import AvluError
from sistem_oss.ortak.git import call


class Object(NamedTuple):
    id: bytes
    kind: bytes
    size: int
    pipe: IO[bytes]

    def chunks(self, chunk_size: int) -> Iterator[bytes]:
        for offset in range(0, self.size, chunk_size):
            yield self.pipe.read(min(chunk_size, self.size - offset))


def batch(
    root: str,
    names: Sequence[bytes],
    *,
    options: Sequence[str] = (),
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> Iterator[Object | None]:
    """Each object in turn, or None where git has none. Read each to its end before the next."""
    command = (*options, "cat-file", "--batch", "--buffer")
    with call.stream(root, *command, stdin=_lines(names), env=env, timeout=timeout) as pipe:
        # The output ends early only if git failed, which the stream then raises.
        for header in iter(pipe.readline, b""):
            if header.endswith((b" missing\n", b" ambiguous\n")):
                yield None
            else:
                object_id, kind, size = header.split()
                yield Object(object_id, kind, int(size), pipe)
                pipe.read(1)


def fetch_missing(root: str, ask: Callable[..., str], ids: Sequence[bytes]) -> bool:
    """Complete a partial clone with these objects. False if it is none. `ask` runs git there.

    A repository's settings can name programs for a fetch to run, and an agent can change them.
    So the fetch runs in an empty repository, which shares only the objects, the remote's address
    and the HTTP settings.
    """
    from sistem_oss.ortak.system import folders

    marks = ask("config", "--name-only", "--get-regexp", r"^remote\..*\.promisor$").split("\n")
    remote = (
        ask("config", "extensions.partialClone") or marks[0].partition(".")[2].rpartition(".")[0]
    )
    if not remote:
        return False
    records = ask("config", "-z", "--get-regexp", r"^http\.").split("\0")[:-1]
    settings = [(key, value or "true") for key, _, value in (r.partition("\n") for r in records)]
    settings += [
        ("remote.origin.url", ask("remote", "get-url", "--", remote)),
        ("remote.origin.promisor", "true"),
        ("fetch.negotiationAlgorithm", "noop"),
        # The empty repository has no refs, so to its housekeeping every object would be garbage.
        ("maintenance.auto", "false"),
        ("gc.auto", "0"),
    ]
    objects = os.path.join(root, ask("rev-parse", "--git-path", "objects"))
    hash_name = "sha256" if len(ids[0]) == 64 else "sha1"
    with folders.scratch() as empty:
        call.output(empty, "init", "--bare", "--template=", f"--object-format={hash_name}")
        env = {"GIT_DIR": empty, "GIT_OBJECT_DIRECTORY": os.path.abspath(objects)}
        answers = call.output(root, "cat-file", "--batch-check", stdin=_lines(ids), env=env)
        missing = [line.split()[0] for line in answers.splitlines() if line.endswith(b" missing")]
        if not missing:
            return False
        fetch = ("fetch", "origin", "--no-tags", "--filter=blob:none", "--stdin")
        try:
            call.output(root, *fetch, stdin=_lines(missing), env=call.online(settings) | env)
        except AvluError as error:
            raise AvluError(
                f"this partial clone lacks {len(missing)} file(s) of the commit, and they could "
                f"not be fetched from {remote} ({error}); connect, or use a whole clone"
            ) from None
    return True


def _lines(names: Sequence[bytes]) -> bytes:
    return b"\n".join([*names, b""])
