"""Renderings of a verdict. Text from users stays text in each of them."""
