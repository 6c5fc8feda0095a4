"""These tests are of the installed package: `pip install .` first, or run .ci/wheel."""

from importlib.util import find_spec

collect_ignore_glob = [] if find_spec("breakeven") else ["test_*.py"]
