"""From the files that an experiment wrote to rows of text."""
