"""Scripts that make training data: constructed sentences, and text that models have labelled."""
