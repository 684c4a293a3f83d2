"""What a change may not do. Rules read only the facts that they are given."""
