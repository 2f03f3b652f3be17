"""What forecasts add to rows: quantiles, horizons, and the history that scales errors."""
