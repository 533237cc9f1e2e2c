"""The command line. Commands import the work lazily, so that `--help` answers at once."""
