"""Stand-ins and references that the tests of Manic Miner compare with."""
