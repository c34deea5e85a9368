"""From the words of a command line to validated configs, through Hydra."""
