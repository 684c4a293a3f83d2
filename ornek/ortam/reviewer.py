"""A stand-in for a model reviewer: it rejects a change that adds a well-known risky line.

The planted bugs match no such pattern, so it earns nothing. Put a real reviewer in its place.
"""

import re
import sys

RISKS = {
    r"shell=True|\beval\(|\bos\.system\(": "runs text as code",
    r"execute\(f[\"']|\.innerHTML\s*=": "puts text into a query or a page unescaped",
    r"except( Exception)?:|catch\s*(\(\w*\))?\s*\{\s*\}": "swallows every error",
}


def added_lines(diff):
    path, number = None, 0
    for line in diff.splitlines():
        if line.startswith("+++ "):
            path = line[4:].removeprefix("b/")
        elif hunk := re.match(r"@@ -\S+ \+(\d+)", line):
            number = int(hunk[1])
        elif path and line.startswith(("+", " ")):
            if line.startswith("+"):
                yield path, number, line[1:]
            number += 1


findings = [
    f"- {path}:{number} {risk}"
    for path, number, line in added_lines(sys.stdin.buffer.read().decode())
    for pattern, risk in RISKS.items()
    if re.search(pattern, line)
]
print("\n".join(["Karar: RET", "", "## Bulgular", *findings]) if findings else "Karar: ONAY")
