"""Fill a study's table from recordings that were made on a device."""
