"""The coordinator's side of Dask: starting or joining a cluster, and keeping its workers fed."""
