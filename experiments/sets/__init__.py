"""Storing, uploading and generating question sets."""
