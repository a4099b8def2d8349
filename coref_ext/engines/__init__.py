"""Ways to run a Hugging Face encoder for inference, chosen by what the hardware has."""
