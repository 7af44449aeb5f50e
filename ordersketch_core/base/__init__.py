"""What every layer uses: errors, notices, limits, progress, and arrays with their compiled loops."""
