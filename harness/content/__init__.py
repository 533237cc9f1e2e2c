"""Bundled, downloaded and cached files."""
