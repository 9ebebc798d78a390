"""`python -m kerf` is the `kerf` command."""

from kerf._command import main

main()
