"""The strongest player that does not peek. docs/reference/advice.md explains how it chooses."""
