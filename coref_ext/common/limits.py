"""How large input may be. Each limit lies above what real corpora and books need."""

MAX_LINE_CHARACTERS = 64_000_000
MAX_JSON_NESTING = 100
# Lists and objects on one line: each takes twenty times its length in memory.
MAX_JSON_BRACKETS = 5_000_000
MAX_WORD_CHARACTERS = 100_000
MAX_DOCUMENT_WORDS = 2_000_000
MAX_MODEL_WORDS = 250_000  # in a document, unless the model's config says otherwise
MAX_DOCUMENT_MENTIONS = 2_000_000
# All the rows of one document in a column format.
MAX_DOCUMENT_CHARACTERS = 256_000_000
MAX_FILE_BYTES = 256_000_000  # a Word file, packed or unpacked, a PDF, or one message
MAX_XML_BYTES = 64_000_000  # all the XML that holds a Word file's text
MAX_XML_NODES = 2_000_000  # its tags and attributes: each takes some 300 bytes of memory
MAX_PAGES = 2_000
MAX_PDF_CHARACTERS = 8_000_000
# A gzip or Parquet file may unpack to this many bytes, or to this many times its own size if that is more.
MAX_UNPACKED_BYTES = 256_000_000
MAX_UNPACKED_RATIO = 200
# The memory and CPU time for reading a PDF or Parquet file, and what its size adds to each.
MAX_READING_BYTES = 1_000_000_000
READING_BYTES_PER_BYTE = 4
MAX_READING_SECONDS = 20
READING_SECONDS_PER_MB = 30
MAX_DOWNLOAD_BYTES = 2_000_000_000
# An archive may unpack to MAX_UNPACKED_BYTES, or to this many times its own size, up to MAX_ARCHIVE_BYTES.
MAX_ARCHIVE_RATIO = 20
MAX_ARCHIVE_BYTES = 32_000_000_000
MAX_ARCHIVE_MEMBERS = 10_000
MAX_CONFIG_BYTES = 4_000_000


def too_long(words: str, limit: int, enough: int) -> str:
    """The message for a document that is past a model's limit."""
    return (
        f"the document has {words} words, and the limit is {limit:,}. To raise it, pass "
        f"""--overrides '{{"model.blocks.max_document_words": {enough}}}'"""
    )
