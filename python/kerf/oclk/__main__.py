"""`python -m kerf.oclk`, for `python -m oclk`."""

from kerf.oclk.cli import main

main()
