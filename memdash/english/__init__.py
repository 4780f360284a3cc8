"""Neutral English that the reader, the extractor and the importers all know."""
