"""One module a command, with `add_arguments(parser)` and `run(args)`, and what they share."""
