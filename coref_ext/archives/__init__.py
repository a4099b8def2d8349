"""Archives that hold all they need, and that are safe to load from a stranger."""

FORMAT = 1
MANIFEST = "coref_ext.json"  # {"format": N, "files": {dotted config key: member}}
CONFIG = "config.json"
WEIGHTS = "weights.safetensors"
ENCODER = "encoder"  # the transformer's config and tokenizer
