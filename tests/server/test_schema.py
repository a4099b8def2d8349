import json

from coref_ext.rewriting.options import OPTION_NAMES
from coref_ext.server.schema import request_body


def test_the_body_is_one_line_or_a_list_with_every_key_that_a_user_gives():
    schema = request_body()["requestBody"]["content"]["application/json"]["schema"]
    one, many = schema["anyOf"]
    assert many == {"type": "array", "items": one}
    assert "$ref" not in json.dumps(schema)
    words = {"text", "tokens", "sentences", "utterances", "document"}
    others = {"format", "language", "characters", "id", "genre", "speakers", "mentions", "context"}
    assert set(one["properties"]) == {*words, *others, *OPTION_NAMES}
    assert one["properties"]["utterances"]["items"]["required"] == ["text"]
