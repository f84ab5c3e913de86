"""This is a package so that its tests can share one browser, which closes before any other tests run."""
