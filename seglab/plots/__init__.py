"""Pictures of results. Each function draws on the axes it is given, returns them and fits nothing."""
