"""Archives that hold all they need, and that are safe to load from a stranger."""

FORMAT = 1
# {"format": N, "files": {dotted config key: member}} and, in the small form, "base": {"name", "sha256", "revision"}
MANIFEST = "coref_ext.json"
CONFIG = "config.json"
META = "meta.json"
WEIGHTS = "weights.safetensors"
VOCABULARY = "vocabulary"
ENCODER = "encoder"  # the transformer's config and tokenizer
