"""A job directory: how it is opened, stored, approved, rebased and judged."""
