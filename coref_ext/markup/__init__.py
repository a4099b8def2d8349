"""Plain text, Markdown, HTML, transcripts and subtitles as prose, with offsets into the untouched input.

To add a format, write a module here and give it a line in the table in `reading.py`. The module has `read(source)`,
which yields a `runs.Run` for each block of prose. If a name could be mistaken for its markup, it also has
`escape(source, start, end, replacement)`, which spells the text that replaces `source[start:end]`.
"""
