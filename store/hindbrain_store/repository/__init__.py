"""All that reads git or a checkout."""
