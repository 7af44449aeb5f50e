"""One script for each page of the app. They hold widgets only, and call the core."""
