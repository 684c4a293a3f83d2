"""Commands that open, change and judge a lane."""
