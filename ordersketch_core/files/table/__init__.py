"""The one reader of tables. Any file becomes a `Sheet` of text, in which a `Purpose` finds its columns."""
