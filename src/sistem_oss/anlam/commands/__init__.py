"""The subcommands of `sistem-anlam`."""
