"""The command line on text files, large and small."""
