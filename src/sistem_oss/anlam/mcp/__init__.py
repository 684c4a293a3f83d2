"""The search, served to agents over the Model Context Protocol."""
