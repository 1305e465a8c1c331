"""Results as text, JSON, CSV, Markdown, LaTeX, plots and HTML."""
