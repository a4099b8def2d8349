"""Training that loses no work, and what else we add to AllenNLP's trainer."""
