"""The only code that runs git or touches pygit2."""
