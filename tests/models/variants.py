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
    "our departures": (
        "gnncr",
        {
            "antecedent_pruner": {"type": "coarse_selection", "max_antecedents": 5, "selection_priors": ["same_text"]},
            "sibling_scorer": {"type": "residual", "hidden_dims": [16]},
            "sibling_loss_weight": 1,
            "average_passes": True,
        },
    ),
    "segments": ("gnncr", {"blocks__block_words": 12}),
}


def build_variant(name):
    system, changes = VARIANTS[name]
    return randomise(build_model(system, **changes))
