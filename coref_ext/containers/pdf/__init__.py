"""PDF to text. PDFium gives each character and its place, and their layout gives the columns and paragraphs."""
