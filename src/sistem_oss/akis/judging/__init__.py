"""The whole verdict: the rules, the test runs, the items and the reports."""
