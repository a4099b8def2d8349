"""Plain text, Markdown, HTML, transcripts and subtitles as prose, with offsets into the untouched input."""
