"""The guide, which wins a real game with the help of its app's undo button."""
