"""Getting data in: the bundled data sets, users' files and purchase logs."""
