"""OSS hazırlığı: CI, coverage, and the files that a stranger looks for."""
