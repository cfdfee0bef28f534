"""Reading statements out of what people write, by rules and a lexicon."""
