"""What is to be learnt: the task, its target, and the measures that judge predictions."""
