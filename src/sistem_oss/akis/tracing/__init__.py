"""Which changed lines the tests ran, learned from the run that happens anyway."""
