# Sourced from the repository's top folder: installs its arguments into .venv, and puts that first
# on PATH.
[ -f .venv/pyvenv.cfg ] || "$(command -v python3 || command -v python)" -m venv .venv
PATH="$PWD/.venv/bin:$PWD/.venv/Scripts:$PATH"
python -m pip install --quiet "$@"
