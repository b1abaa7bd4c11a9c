"""Assignments, submissions and the autograder."""
