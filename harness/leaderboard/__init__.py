"""Checking stored runs, filing them, and building and publishing a site from them."""
