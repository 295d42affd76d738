"""Reading recordings: storage formats, topics and frames."""
