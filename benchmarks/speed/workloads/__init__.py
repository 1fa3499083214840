"""The cases of `speed.commands`. Each takes a scratch folder and the options, and returns rows."""
