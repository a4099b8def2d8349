"""What lies behind `word_encoder` and `transformers`: windows, the BiLSTM, and the means of running fast."""
