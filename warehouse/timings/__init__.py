"""The libraries' timings: finding, estimating, comparing and listing them."""
