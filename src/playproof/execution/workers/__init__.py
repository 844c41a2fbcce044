"""Playing the episodes that cost CPU in other processes, here or on Dask. They see no store and no key."""
