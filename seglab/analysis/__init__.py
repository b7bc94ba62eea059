"""Questions asked of the methods: which columns, how many groups, how stable, who is odd."""
