"""Starts the product's processes as forks of ones that have done the importing, which is most of a short life."""
