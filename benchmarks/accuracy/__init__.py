"""How often the models are right."""
