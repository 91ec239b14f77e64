"""A side on another machine, behind a command prefix such as ssh or srun."""
