# shellcheck shell=bash
# Makes build/venv, with all that building, testing and linting the Python package take.
# Sourced by the other scripts.

[[ -x build/venv/bin/pip ]] || python3 -m venv build/venv
export PIP_DISABLE_PIP_VERSION_CHECK=1
build/venv/bin/pip install --quiet -r python/build-requirements.txt
