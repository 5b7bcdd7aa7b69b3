"""Measures Cellar, alone or side by side with another Thrift 2 or REST server."""
