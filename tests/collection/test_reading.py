import pytest

from coref_ext.collection.reading import read_book

STORY = "Mara rowed out. She had reached the\nend of Project Gutenberg long ago."
WORDS = STORY.replace(".", " .").split()
HEAD = "The Project Gutenberg eBook of Tea\n\nTitle: Tea\nAuthor: Ann Lee\n\n"
LICENCE = "\n\nMichael Hart began it. He asks you to share it.\n"
START, END = (f"*** {which} OF THE PROJECT GUTENBERG EBOOK TEA ***" for which in ("START", "END"))
SMALL_PRINT = (
    f"***START**THE SMALL PRINT!**FOR PUBLIC DOMAIN ETEXTS**START***{LICENCE}"
    "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*"
)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("frame", "format"),
    [
        ("@", None),
        (f"{HEAD}{START}\n\n@\n\n{END}{LICENCE}", None),
        (f"{HEAD}{START}\n@\n{END}{LICENCE}{HEAD}{START}\n\n@\n\n{END}{LICENCE}", None),
        (f"{HEAD}{START}\n\n@", None),
        (f"@\n\n{END}{LICENCE}", None),
        (
            f"{HEAD}***START OF THIS PROJECT GUTENBERG EBOOK TEA, OR\nTHE LIGHTHOUSE***\n\n\nProduced by Al Roe and\n"
            f"Bo Day\n\n\n@\n\nEnd of Project Gutenberg's Tea, by Ann Lee\n\n{END}{LICENCE}",
            None,
        ),
        (f"{HEAD}{SMALL_PRINT}\n\nThis etext was prepared by Al.\n\n@\n\nEnd of The Project Gutenberg Etext", None),
        (f"{HEAD}{SMALL_PRINT}\n\n{HEAD}{START}\n\n@", None),
        (f"{HEAD}{START}\n\n@\n\n{SMALL_PRINT}\n", None),
        (f"{HEAD}{START}\n\n@\n\n{END}{LICENCE}".replace("*", r"\*"), "markdown"),
        (f"<html><p>{HEAD}</p><div><span>{START}</span></div><p>@</p><div><span>{END}</span></div>{LICENCE}", "html"),
        (f"<html><pre>{HEAD}{START}\n\nProduced by Al\n\n</pre><p>@</p><pre>\n{END}{LICENCE}</pre>", "html"),
    ],
)
def test_only_the_story_is_read_and_offsets_slice_the_file(frame, format, newline):
    text = frame.replace("@", STORY).replace("\n", newline)
    book = read_book(text, format)
    assert book.words == [text[start:end] for start, end in book.source.raw.offsets] == WORDS * frame.count("@")
    assert book.source.raw.text == text
