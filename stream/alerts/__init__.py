"""Alerts: rules are matched (`matcher`), repeats and retractions decided (`judge`), and the result sent on."""
