"""The secret gate: a secret or personal data in the repository makes the score 0."""
