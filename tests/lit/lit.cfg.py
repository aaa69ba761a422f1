# ruff: noqa: F821 (lit defines config and lit_config)
import atexit
import os
import shutil
import tempfile

import lit.formats

tree = lit_config.params["tree"]
config.name = "aira"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp"]
config.excludes = ["inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(tree, "tests", "lit")
config.substitutions = [(name, f"'{name}'") for name in ("%s", "%S", "%t")]

# The shell cannot take a path with a space from pkg-config, so it is given another way to the tree.
links = tempfile.mkdtemp(prefix="aira-lit-")
atexit.register(shutil.rmtree, links, ignore_errors=True)
os.symlink(tree, os.path.join(links, "tree"))

config.environment.update(
    PATH=os.pathsep.join([os.path.join(tree, "bin"), "/usr/lib/llvm-19/bin", os.environ["PATH"]]),
    PKG_CONFIG_PATH=os.path.join(links, "tree", "lib", "pkgconfig"),
    OMP_NUM_THREADS="4",
    OMP_WAIT_POLICY="passive",
    AIRA_HISTORY="off",
    AIRA_SOCKET="off",
)
