"""What the gate knows of each language. To add one, write its module and list it in `registry`."""
