"""From an antecedent tree to entities, with their names and speakers."""
