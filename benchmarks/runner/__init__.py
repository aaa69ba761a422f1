"""The parts of the `bench` command."""
