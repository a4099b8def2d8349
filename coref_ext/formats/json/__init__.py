"""JSON lines: ours, and those of other projects."""
