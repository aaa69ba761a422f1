"""`bench share`: many programs at once, under each of airad's policies and without it. See docs/daemon.md."""
