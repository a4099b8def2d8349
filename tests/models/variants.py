"""Between them, these use every registered part."""

from tests.support import TINY_ENCODER, build_model, randomise

VARIANTS = {
    "lee2017": ("lee2017", {}),
    "lee2018": ("lee2018", {}),
    "gnncr": ("gnncr", {}),
    "top-k edges, LoRA": (
        "gnncr",
        {"refiner__edges": "top_k", "word_encoder__transformer": {"type": "lora", **TINY_ENCODER}},
    ),
    "uniform edges, sum of arcs": ("gnncr", {"refiner__edges": "uniform", "sibling_scorer": {"type": "sum_of_arcs"}}),
    "bilinear alone, fine-tuned": (
        "necr",
        {"antecedent_scorer": None, "word_encoder": {"transformer": {"type": "fine_tuned", **TINY_ENCODER}}},
    ),
    "blocks": ("gnncr", {"blocks__block_words": 12}),
}


def build_variant(name):
    system, changes = VARIANTS[name]
    return randomise(build_model(system, **changes))
