"""Test runners: how each is detected, reports and selects. `registry` lists them."""
