"""What a JSON line may hold. This model checks each line that is read, and is the service's OpenAPI schema."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, StrictBool, StrictStr, model_validator
from pydantic.json_schema import SkipJsonSchema

from coref_ext.common import limits
from coref_ext.errors import InputError, unknown_name
from coref_ext.formats.checks import check_count, shown
from coref_ext.formats.json.types import ListOf, Name, OneOrList, Whole, called, must_be, of
from coref_ext.markup.reading import FORMATS

_FORMS = ("document", "text", "tokens", "sentences", "utterances")  # a line gives its words as one of these


def _count_sentences(value: object) -> object:
    check_count(len(value) if isinstance(value, list | tuple) else 0, limits.MAX_DOCUMENT_WORDS, "sentences")
    return value


def _count_mentions(value: object) -> object:
    clusters = value if isinstance(value, list | tuple) else []
    check_count(
        sum(len(one) or 1 for one in clusters if isinstance(one, list)), limits.MAX_DOCUMENT_MENTIONS, "mentions"
    )
    return value


def _as_list(value: object) -> object:
    """A table's row has an object in place of [first, last, type]."""
    return [value.get(key) for key in ("first", "last", "type")] if isinstance(value, dict) else value


def _tidy_name(name: str) -> str:
    if not name.strip():
        raise must_be("a name")
    return " ".join(name.split())


Words = Annotated[ListOf[StrictStr], of("words")]
Sentences = Annotated[ListOf[Words], of("lists of words"), BeforeValidator(_count_sentences)]
Speakers = Annotated[ListOf[OneOrList[Name, ListOf[Name]]], of("speakers")]
_Span = Annotated[tuple[Whole, Whole], called("a span [first, last], two whole numbers")]
_Spans = Annotated[ListOf[_Span], of("spans")]
Clusters = Annotated[ListOf[_Spans], of("clusters"), BeforeValidator(_count_mentions)]
_MentionType = Annotated[tuple[Whole, Whole, StrictStr], called("[first, last, type]"), BeforeValidator(_as_list)]
_WordNumbers = Annotated[ListOf[Whole], of("word numbers")]
_ProperName = Annotated[StrictStr, called("a name"), AfterValidator(_tidy_name)]


class _Object(BaseModel, defer_build=True):
    @model_validator(mode="before")
    @classmethod
    def _has_its_keys(cls, value: object) -> object:
        needed = [name for name, field in cls.model_fields.items() if field.is_required()]
        if not isinstance(value, dict) or any(name not in value for name in needed):
            raise must_be("an object with " + " and ".join(f"'{name}'" for name in needed))
        return value


class _Utterance(_Object):
    speaker: Name = None
    text: StrictStr


class _Turn(_Utterance):
    """A turn of the context. It may also be a string, or a chat message with `role` and `content`."""

    @model_validator(mode="before")
    @classmethod
    def _has_its_keys(cls, value: object) -> object:
        if isinstance(value, str):
            return {"text": value}
        if isinstance(value, dict) and "content" in value and "text" not in value:
            return {"speaker": value.get("name") or value.get("role"), "text": value["content"]}
        if not isinstance(value, dict) or "text" not in value:
            raise must_be("a string, or an object with 'text' or 'content'")
        return value


class _Character(_Object):
    name: _ProperName
    aliases: Annotated[ListOf[_ProperName], of("names")] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name_or_object(cls, value: object) -> object:
        for key in value if isinstance(value, dict) else ():
            if key != "aliases" and str(key).lower().startswith("alias"):
                raise ValueError(unknown_name("key", key, cls.model_fields))
        return {"name": value} if isinstance(value, str) else value


Characters = Annotated[ListOf[_Character], of("objects with 'name' and 'aliases'")]


class TextWithOffsets(_Object):
    """A text, and the start and end of each word in it."""

    text: StrictStr
    offsets: Annotated[ListOf[Annotated[tuple[Whole, Whole], called("[start, end], two whole numbers")]], of("offsets")]


class _DeclaredLanguage(_Object):
    start: Whole
    language: StrictStr


class _Prose(TextWithOffsets):
    fixed: _WordNumbers = []
    in_html: _WordNumbers = []
    languages: Annotated[ListOf[_DeclaredLanguage], of("objects")] = []


class _Block(_Object):
    start: Whole
    stop: Whole
    kind: StrictStr


class _PronounChoice(_Object):
    pronoun: _Span
    names: _Spans
    refers: Annotated[ListOf[StrictBool], of("two booleans")]


class _EmptyNode(_Object):
    sentence: Whole
    after: Whole
    form: StrictStr = "_"
    deps: StrictStr = "_"


class MentionOfNodes(_Object):
    """A mention as CorefUD has it, which may have gaps and empty nodes."""

    parts: _Spans
    head: Whole | None = None
    type: Name = None


class _CorefUD(_Object):
    sentence_ids: Words | None = None
    empty_nodes: Annotated[ListOf[_EmptyNode], of("objects with 'sentence' and 'after'")] = []
    node_clusters: Annotated[ListOf[Annotated[ListOf[MentionOfNodes], of("mentions")]], of("lists")] = []


class _EntityMention(BaseModel, defer_build=True):
    start: Whole
    end: Whole
    text: StrictStr | None = None


class _Entity(BaseModel, defer_build=True):
    mentions: ListOf[_EntityMention]
    type: StrictStr | None = None


Entities = ListOf[_Entity]


class JsonLine(BaseModel, defer_build=True):
    """One document. Give its words as one of `text`, `tokens`, `sentences`, `utterances` and `document`."""

    text: StrictStr = Field("", description="Raw text.")
    tokens: Words = []
    sentences: Sentences = []
    utterances: Annotated[ListOf[_Utterance], of("objects with 'speaker' and 'text'")] = []
    document: OneOrList[Annotated[StrictStr, called("a string or a list of words")], Words] = ""
    format: StrictStr = Field(
        default_factory=str, description="By default, the text says which.", json_schema_extra={"enum": [*FORMATS]}
    )
    language: StrictStr = Field("", description="A code such as en. By default, the text says which.")
    characters: Characters | None = Field(None, description="People known in advance.")
    context: OneOrList[Annotated[StrictStr, called("a string or a list of turns")], ListOf[_Turn]] = Field(
        "", description="Earlier text or chat turns, which are read but not rewritten."
    )
    id: Name = Field(None, description="Comes back with the answer.")
    genre: StrictStr = ""
    speakers: Speakers | None = Field(None, description="One for each sentence, or for each word.")
    mentions: _Spans | None = Field(None, description="The only spans to cluster, as first and last word.")

    # What our own output and corpora hold beside these. The service's docs leave it out.
    doc_key: SkipJsonSchema[Name] = None
    sentence_starts: SkipJsonSchema[_WordNumbers | None] = None
    has_sentences: SkipJsonSchema[Any] = None  # read only where there is at most one sentence
    raw: SkipJsonSchema[TextWithOffsets | None] = None
    prose: SkipJsonSchema[_Prose | None] = None
    blocks: SkipJsonSchema[Annotated[ListOf[_Block], of("objects with 'start', 'stop' and 'kind'")] | None] = None
    conll_header: SkipJsonSchema[StrictStr | None] = None
    pronoun_choice: SkipJsonSchema[_PronounChoice | None] = None
    corefud: SkipJsonSchema[_CorefUD | None] = None
    clusters: SkipJsonSchema[Clusters | None] = None
    predicted_clusters: SkipJsonSchema[Clusters | None] = None  # e2e-coref's output
    mention_heads: SkipJsonSchema[ListOf[Annotated[tuple[Whole, Whole, Whole], called("[first, last, head]")]]] = []
    mention_types: SkipJsonSchema[ListOf[_MentionType]] = []
    entities: SkipJsonSchema[Any] = None  # other tools have other shapes under these two keys
    quotations: SkipJsonSchema[Any] = None

    @property
    def form(self) -> str:
        """The key that gives the words."""
        return next(form for form in _FORMS if form in self.model_fields_set)


def keys_to_read(value: dict[str, Any], gold: bool) -> dict[str, Any]:
    """The line without its nulls, keys that other tools use for something else and, unless `gold`, its labels."""
    given = {key: entry for key, entry in value.items() if entry is not None}  # a table has null for what a row lacks
    form = _form(value, given)
    given[form] = value[form]
    has_tokens = form == "tokens" or (form == "document" and isinstance(value[form], list | tuple))
    has_words = has_tokens or form == "sentences"
    has_raw = has_words and isinstance(given.get("raw"), dict)
    is_read = {
        "language": given.get("language"),
        "doc_key": "id" not in given,
        "context": not gold,  # a corpus's labels count only its own words
        "characters": not isinstance(given.get("characters"), int),  # some tables count a text's characters
        "format": not has_words or given.get("format") in FORMATS,
        "sentence_starts": has_tokens,
        "blocks": has_words,
        "raw": has_raw,
        "prose": has_raw and isinstance(given.get("prose"), dict),
        "corefud": isinstance(given.get("corefud"), dict),
        "predicted_clusters": gold and given.get("clusters", []) == [],
    } | dict.fromkeys(["clusters", "mention_heads", "mention_types"], gold)
    if is_read["corefud"]:
        nested = given["corefud"] | ({} if gold else {"node_clusters": None})
        given["corefud"] = {key: entry for key, entry in nested.items() if entry or key == "sentence_ids"}
    return {key: entry for key, entry in given.items() if is_read.get(key, True)}


def _form(value: dict[str, Any], given: dict[str, Any]) -> str:
    forms = [form for form in _FORMS if form in given] or [form for form in _FORMS if form in value][:1]
    if not forms and "error" in given:
        place = f" for line {shown(given['line'])} of its input" if "line" in given else ""
        raise InputError(f"this is no document, but the error that predict gave{place}: {shown(given['error'])}")
    if not forms:
        wanted = ", ".join(f"'{form}'" for form in _FORMS)
        raise InputError(f"a line needs one of {wanted}, and this one has the keys {shown(list(value))}")
    if len(forms) > 1:
        raise InputError(f"a line gives its words once, and this one has both '{forms[0]}' and '{forms[1]}'")
    return forms[0]
