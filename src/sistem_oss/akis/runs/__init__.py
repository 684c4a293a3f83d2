"""Each kind of test run, and what its results mean."""
