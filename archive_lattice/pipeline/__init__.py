"""The nightly job: scan the archive, plan what changed, analyse it on Dask workers, write the rows."""
