"""The command line: parses options and calls `streamwp.api`."""
