"""Results as a page, Markdown and JSON."""
