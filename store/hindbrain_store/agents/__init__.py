"""Finding and reading the files of Claude Code and other agents. `table` lists them."""
