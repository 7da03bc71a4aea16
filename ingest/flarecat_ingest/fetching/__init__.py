"""Publishers' files, from the web, the cache or a mirror."""
