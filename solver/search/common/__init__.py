"""What the table search and the learning search share: the root, the node and the move order."""
