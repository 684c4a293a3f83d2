"""The census: which tests ran on the base. Each must run and pass before the work is done."""
