"""Manic Miner."""
