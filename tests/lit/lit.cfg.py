# ruff: noqa: F821 (lit defines config and lit_config)
import os

import lit.formats

tree = lit_config.params["tree"]
config.name = "aira"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp"]
config.excludes = ["inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(tree, "tests", "lit")
config.environment.update(
    PATH=os.pathsep.join([os.path.join(tree, "bin"), "/usr/lib/llvm-19/bin", os.environ["PATH"]]),
    PKG_CONFIG_PATH=os.path.join(tree, "lib", "pkgconfig"),
    OMP_NUM_THREADS="4",
    OMP_WAIT_POLICY="passive",
    AIRA_HISTORY="off",
    AIRA_SOCKET="off",
)
