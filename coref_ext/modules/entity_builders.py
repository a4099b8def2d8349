"""The registered entity builders. Their algorithms live in `coref_ext.entities`."""

from allennlp.common import Registrable

from coref_ext.entities.consistent import consistent_entities
from coref_ext.entities.grouping import DecodedSpans, Grouping, connected_components
from coref_ext.text.lang import is_english


class EntityBuilder(Registrable):
    """The step from a document's antecedent tree to its entities. It runs on the host, and has no torch weights."""

    default_implementation = "components"
    is_for_english = False  # if so, a text in another language gets a warning

    def __call__(self, linked: DecodedSpans) -> Grouping:
        """One document's entities, from its spans and their tree."""
        raise NotImplementedError


@EntityBuilder.register("components")
class ConnectedComponents(EntityBuilder):
    """The papers' way: the spans that a tree connects are one entity."""

    def __call__(self, linked: DecodedSpans) -> Grouping:
        """Follows every link."""
        return connected_components(linked)


@EntityBuilder.register("consistent")
class ConsistentEntities(EntityBuilder):
    """Joins names across the text, refuses links that conflict, and finds who speaks."""

    is_for_english = True

    def __call__(self, linked: DecodedSpans) -> Grouping:
        """The rules are for English, so a document in another language gets connected components."""
        return consistent_entities(linked) if is_english(linked.document.language) else connected_components(linked)
