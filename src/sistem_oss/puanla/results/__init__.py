"""What a measurement found: outcomes, figures, files and reports."""
