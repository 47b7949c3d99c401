"""Reads a batch folder, as people really have it, into content that is ready to be checked."""

from batches.sources.config import Config, FolderRules
from batches.sources.folder import Folder, Post, list_posts, read_folder

__all__ = ["Config", "Folder", "FolderRules", "Post", "list_posts", "read_folder"]
