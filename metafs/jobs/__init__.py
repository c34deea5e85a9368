"""One job, from its config to its run folder, and the child processes that help."""
