"""What isolation costs: a copy of each checkout, made and then refreshed, beside `cp -a`.

python tests/kiyas/copies.py CHECKOUT...
"""

import os
import subprocess
import sys
import tempfile
import time

from sistem_oss.akis.manifest import record
from sistem_oss.akis.runs.shell import copies
from sistem_oss.ortak.git import branches
from sistem_oss.ortak.system import folders


def measured(action):
    wall, before = time.perf_counter(), sum(os.times()[:4])
    action()
    return f"{time.perf_counter() - wall:.2f} s ({sum(os.times()[:4]) - before:.2f} CPU)"


def row(root, scratch):
    manifest = record.of_work(root, branches.resolve(root, "HEAD"))
    paths = [os.path.join(top, name) for top, _, names in folders.walk(root) for name in names]
    size = sum(os.lstat(path).st_size for path in paths) >> 20

    def copy():
        with copies.of_lane(root, manifest, (), dict):
            pass

    plain = measured(lambda: subprocess.run(["cp", "-a", root, scratch], check=True))
    first, again = measured(copy), measured(copy)
    name = os.path.basename(root)
    return f"{name}: {len(paths)} files, {size} MB; cp -a {plain}; first {first}; again {again}"


if __name__ == "__main__":
    for checkout in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["XDG_CACHE_HOME"] = os.path.join(folder, "cache")
            print(row(os.path.realpath(checkout), folder))
