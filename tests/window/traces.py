"""The command-line tests' trace writer and LTTng daemons, for window tests."""

import importlib
import os
import sys

from harness import BUILD, SOURCE

os.environ.setdefault("WEFT_CLI", str(BUILD / "app" / "weft-cli"))
sys.path.append(str(SOURCE / "tests" / "cli"))
writer = importlib.import_module("support")
lttng = importlib.import_module("lttng_rig")
recorder = importlib.import_module("recorder")
truth = importlib.import_module("test_truth")
