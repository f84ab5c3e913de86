"""The workers' side of Dask: the tasks, and what passes between them and the coordinator."""
