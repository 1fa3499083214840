"""The survey's report: one page that opens offline, and the files that it shows."""
