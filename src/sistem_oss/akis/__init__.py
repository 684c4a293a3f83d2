"""The gate: may the work in this lane be accepted?"""
