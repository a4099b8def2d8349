"""The registered entity builders. Their algorithms live in `coref_ext.entities`."""

from allennlp.common import Registrable

from coref_ext.entities.components import connected_components
from coref_ext.entities.consistent import consistent_entities
from coref_ext.entities.grouping import DecodedSpans, Grouping
from coref_ext.text.lang import is_english


class EntityBuilder(Registrable):
    """The step from a document's antecedent tree to its entities. It runs on the host, and has no torch weights."""

    default_implementation = "components"
    is_for_english = False  # if so, a text in another language gets a warning

    def __call__(self, linked: DecodedSpans) -> Grouping:
        raise NotImplementedError


@EntityBuilder.register("components")
class ConnectedComponents(EntityBuilder):
    def __call__(self, linked: DecodedSpans) -> Grouping:
        return connected_components(linked)


@EntityBuilder.register("consistent")
class ConsistentEntities(EntityBuilder):
    """Joins names across the text, refuses links that conflict, and finds who speaks. Its rules are for English.

    A document in another language gets connected components.
    """

    is_for_english = True

    def __call__(self, linked: DecodedSpans) -> Grouping:
        return consistent_entities(linked) if is_english(linked.document.language) else connected_components(linked)
