"""Commands about contracts, reports and the logs of commands."""
