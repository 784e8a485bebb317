"""What a run has found, and the results folder."""
