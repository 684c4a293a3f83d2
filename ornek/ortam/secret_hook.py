"""A small PreToolUse hook that keeps an agent's shell from printing secrets.

It knows the usual files and variables. A determined agent will find a way around it.
"""

import json
import re
import sys

READERS = r"\b(?:cat|less|more|head|tail|grep|rg|sed|awk|base64|xxd|strings|cp|scp|curl|source)\b"
SECRET_FILES = (
    r"(?:^|[\s/@<'\"])(?:\.env(?:\.local|\.production)?|id_(?:rsa|ed25519)|\.netrc|\.npmrc"
    r"|\.aws/credentials|[\w.-]+\.pem)(?=$|[\s'\";|)])"
)
SECRET_VARIABLES = r"(?:\$\{?|printenv\s+)\w*(?:KEY|TOKEN|SECRET|PASSWORD)\b"
WHOLE_ENVIRONMENT = r"(?:^|[;&|]\s*)(?:env|printenv|export -p)\s*(?:$|[|>;])"


def reason_to_refuse(command):
    if re.search(READERS, command) and re.search(SECRET_FILES, command):
        return "This reads a file that holds secrets."
    if re.search(SECRET_VARIABLES, command) or re.search(WHOLE_ENVIRONMENT, command):
        return "This prints a secret from the environment."
    return None


if __name__ == "__main__":
    event = json.loads(sys.stdin.buffer.read())
    if reason := reason_to_refuse(event["tool_input"].get("command", "")):
        print(reason, file=sys.stderr)
        sys.exit(2)
