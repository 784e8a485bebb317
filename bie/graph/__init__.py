"""The graph document, its files, and its evaluation."""
