"""Early feedback inside an agent's loop. `hukum` still decides."""
