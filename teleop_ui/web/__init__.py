"""The browser's page, and what is sent to it and heard from it."""
