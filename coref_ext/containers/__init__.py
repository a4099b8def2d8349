"""A user's file to its documents, and their edits back to a file. Start with `opening.open_file`.

To add a kind of file, write a `base.Container` here, and give it a line in the table in `opening.py`.
"""
