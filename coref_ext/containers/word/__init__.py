"""Word's .docx: a zip file of XML parts, which lxml reads. python-docx reaches neither footnotes nor text boxes."""
