"""Speaker resolution: who says what, and whom "I" and "you" stand for."""
