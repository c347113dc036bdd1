"""Drives one run: joins the scheduler, the cache and an executor, and reports what happens."""
