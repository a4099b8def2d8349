"""Words, sentences, quotations and names in raw text. What is particular to a language is in `lang`."""
